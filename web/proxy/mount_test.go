package proxy

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMountStripsItsPath(t *testing.T) {
	handler, err := Mount("/chat/", proxyTo(t, startUpstream(t, servePage(shell))))
	require.NoError(t, err)
	assert.Regexp(t, injectedShell, call{path: "/chat/session/a1"}.to(handler).Body.String())
	assert.Equal(t, "hermes.js", call{path: "/chat/turnkeep/hermes.0.js"}.to(handler).Body.String())
	assert.Equal(t, "/chat/?q=1", call{path: "/chat?q=1"}.to(handler).Header().Get("Location"))
	assert.Equal(t, http.StatusNotFound, call{path: "/chatter/"}.to(handler).Code)
}

func TestMountNeedsAPlainPath(t *testing.T) {
	for _, path := range []string{"chat", "//chat", "/a/../b", "/a b", "/a?b", "/a/session"} {
		_, err := Mount(path, http.NotFoundHandler())
		assert.ErrorContains(t, err, "like /chat", path)
	}
}

func TestRedirectsStayInTheMount(t *testing.T) {
	for location, want := range map[string]string{
		"login?next=/":                   "login?next=%2Fchat%2F",
		"../login?next=/chat/session/a1": "../login?next=%2Fchat%2Fsession%2Fa1",
		"login?next=/%3Fa%3D1%26b%3D2":   "login?next=%2Fchat%2F%3Fa%3D1%26b%3D2",
		"/session/a1":                    "/chat/session/a1",
		"https://id.example/login?next=": "https://id.example/login?next=",
	} {
		handler := proxyTo(t, startUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", location)
			w.WriteHeader(http.StatusFound)
		}))
		mounted, err := Mount("/chat", handler)
		require.NoError(t, err)
		assert.Equal(t, want, call{path: "/chat/"}.to(mounted).Header().Get("Location"))
		for prefix, want := range map[string]string{"/chat": want, "": location, "//other.example": location} {
			response := call{header: http.Header{prefixHeader: {prefix}}}.to(handler)
			assert.Equal(t, want, response.Header().Get("Location"), prefix)
		}
	}
}
