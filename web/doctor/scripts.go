package doctor

import (
	"context"
	"io"
	"net/url"
	"regexp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/turnkeep/turnkeep/web/proxy"
)

// Upstream's scripts are not minified, so a top-level declaration starts its line.
var declaration = regexp.MustCompile(`(?m)^(?:(?:async\s+)?function\b[\s*]*|(?:let|const|var)\s+)([\w$]+)`)

// declaredNames collects the top-level names of the scripts that shell loads from upstream.
func declaredNames(ctx context.Context, upstream *proxy.Upstream, shell io.Reader) (map[string]bool, error) {
	page, err := html.Parse(shell)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for node := range page.Descendants() {
		path := ownScriptPath(node)
		if path == "" {
			continue
		}
		script, _, err := upstream.Get(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, match := range declaration.FindAllSubmatch(script, -1) {
			names[string(match[1])] = true
		}
	}
	return names, nil
}

// ownScriptPath is empty unless node loads a script from the page's own server.
func ownScriptPath(node *html.Node) string {
	for _, attribute := range node.Attr {
		if node.DataAtom != atom.Script || attribute.Key != "src" {
			continue
		}
		if source, err := url.Parse(attribute.Val); err == nil && source.Host == "" {
			return source.Path
		}
	}
	return ""
}
