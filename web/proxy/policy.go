package proxy

import (
	"net/http"
	"slices"
	"strings"
)

const wasmKeyword = "'wasm-unsafe-eval'"

// allowWasm amends every content security policy in header. A browser enforces each one alone.
func allowWasm(header http.Header) {
	for _, name := range []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only"} {
		for i, value := range header[name] {
			policies := strings.Split(value, ",")
			for j, policy := range policies {
				policies[j] = withWasm(policy)
			}
			header[name][i] = strings.Join(policies, ",")
		}
	}
}

// withWasm adds the keyword to the directive that governs scripts, if there is one.
func withWasm(policy string) string {
	directives := strings.Split(policy, ";")
	for _, name := range []string{"script-src", "default-src"} {
		for i, directive := range directives {
			words := strings.Fields(strings.ToLower(directive))
			if len(words) == 0 || words[0] != name {
				continue
			}
			if !slices.Contains(words, wasmKeyword) {
				directives[i] += " " + wasmKeyword
			}
			return strings.Join(directives, ";")
		}
	}
	return policy
}
