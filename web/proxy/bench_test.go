package proxy

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The proxy's cost is the difference between each pair.
func BenchmarkRequest(b *testing.B) {
	for _, c := range []struct{ name, method, path, body, answer string }{
		{"read", "GET", "/api/sessions", "", "{}"},
		{"write", "POST", "/api/session/draft", "{}", "{}"},
		{"page", "GET", "/", "", strings.Repeat("<div>text</div>\n", 14_000) + shell},
	} {
		direct := startUpstream(b, servePage(c.answer))
		proxied := startUpstream(b, (&Guard{Next: proxyTo(b, direct)}).ServeHTTP)
		for _, route := range [][2]string{{"direct", direct}, {"proxied", proxied}} {
			b.Run(c.name+"/"+route[0], func(b *testing.B) {
				for b.Loop() {
					request, _ := http.NewRequest(c.method, route[1]+c.path, strings.NewReader(c.body))
					response, err := http.DefaultClient.Do(request)
					require.NoError(b, err)
					_, _ = io.Copy(io.Discard, response.Body)
					_ = response.Body.Close()
				}
			})
		}
	}
}
