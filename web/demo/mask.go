package demo

import (
	"regexp"
	"strings"
)

// secretPatterns are the commonest kinds that Hermes WebUI masks. Group 1 is kept and group 2 is masked.
// A pattern runs only on text that holds one of its hints, which keeps reads of long transcripts fast.
var secretPatterns = []struct {
	hints   []string
	pattern *regexp.Regexp
}{
	{[]string{"sk-", "ghp_", "github_pat_", "xoxb-", "hf_"}, regexp.MustCompile(`(^|[^\w-])((?:sk-|ghp_|github_pat_|xoxb-|hf_)[\w-]{10,})`)},
	{[]string{"AKIA"}, regexp.MustCompile(`()(AKIA[A-Z\d]{16})`)},
	{[]string{"earer"}, regexp.MustCompile(`(?i)(authorization:\s*bearer\s+)([^\s'",)\]]+)`)},
	{[]string{"KEY=", "TOKEN=", "SECRET=", "PASSWORD="}, regexp.MustCompile(`((?:API_?KEY|TOKEN|SECRET|PASSWORD)=['"]?)([^\s'"]+)`)},
}

func maskText(s string) string {
	for _, secret := range secretPatterns {
		for _, hint := range secret.hints {
			if !strings.Contains(s, hint) {
				continue
			}
			s = secret.pattern.ReplaceAllStringFunc(s, func(match string) string {
				groups := secret.pattern.FindStringSubmatch(match)
				kept, value := groups[1], []rune(groups[2])
				if len(value) < 18 {
					return kept + "***"
				}
				return kept + string(value[:6]) + "..." + string(value[len(value)-4:])
			})
			break
		}
	}
	return s
}

// maskValue copies a JSON value, with the secrets in its strings masked.
func maskValue(value any) any {
	switch v := value.(type) {
	case string:
		return maskText(v)
	case []object:
		return maskRows(v)
	case []any:
		masked := make([]any, len(v))
		for i, item := range v {
			masked[i] = maskValue(item)
		}
		return masked
	case object:
		masked := make(object, len(v))
		for key, item := range v {
			masked[key] = maskValue(item)
		}
		return masked
	}
	return value
}

func maskRows(rows []object) []any {
	masked := make([]any, len(rows))
	for i, row := range rows {
		masked[i] = maskValue(row)
	}
	return masked
}
