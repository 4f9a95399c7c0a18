package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/web/assets/assetstest"
)

const shell = `<script src="static/ui.js" defer></script><script src="static/boot.js?v=1" defer></script>`

var injectedShell = regexp.MustCompile(`^<script src="static/ui.js" defer fetchpriority="high"></script>` +
	`<script src="(turnkeep/hermes\.\w+\.js)" data-module="(turnkeep/turnkeep\.\w+\.wasm)" defer></script>` +
	`<link rel="preload" href="(\S+)" as="fetch" crossorigin fetchpriority="low">` +
	`<script src="static/boot.js\?v=1" defer></script>$`)

func startUpstream(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func proxyTo(t testing.TB, url string) http.Handler {
	upstream, err := NewUpstream(url)
	require.NoError(t, err)
	handler, err := New(Options{Upstream: upstream, Assets: assetstest.Files(), Log: log.New(t.Output(), "", 0)})
	require.NoError(t, err)
	return handler
}

func servePage(page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "script-src 'self'")
		w.Header().Set("Content-Security-Policy-Report-Only", "script-src 'self'")
		_, _ = io.WriteString(w, page)
	}
}

// call is a request from a browser on this machine, but for the fields that are set.
type call struct {
	method, path, host, peer string
	header                   http.Header
	body                     io.Reader
}

func (c call) to(handler http.Handler) *httptest.ResponseRecorder {
	request := httptest.NewRequest(c.method, cmp.Or(c.path, "/"), c.body)
	request.Host = cmp.Or(c.host, "127.0.0.1:8788")
	request.RemoteAddr = cmp.Or(c.peer, "127.0.0.1:50000")
	maps.Copy(request.Header, c.header)
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

// forwarded returns the request as upstream got it.
func (c call) forwarded(t *testing.T) *http.Request {
	got := make(chan *http.Request, 1)
	response := c.to(proxyTo(t, startUpstream(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		copied := r.Clone(t.Context())
		copied.Body = io.NopCloser(bytes.NewReader(body))
		got <- copied
	})))
	require.Equal(t, http.StatusOK, response.Code)
	return <-got
}

func TestAddsTheAdapterToTheShell(t *testing.T) {
	url := startUpstream(t, servePage(shell))
	for _, upstream := range []string{url, url + "/mounted/"} {
		for _, path := range []string{"/", "/index.html", "/session/a1", "/?source=pwa"} {
			response := call{path: path}.to(proxyTo(t, upstream))
			assert.Regexp(t, injectedShell, response.Body.String(), path)
			assert.Equal(t, strconv.Itoa(response.Body.Len()), response.Header().Get("Content-Length"))
			for _, name := range []string{"Content-Security-Policy", "Content-Security-Policy-Report-Only"} {
				assert.Equal(t, "script-src 'self' 'wasm-unsafe-eval'", response.Header().Get(name))
			}
		}
	}
}

func TestPreloadsTheModuleThatThePageWillAskFor(t *testing.T) {
	page := call{}.to(proxyTo(t, startUpstream(t, servePage(shell)))).Body.String()
	urls := injectedShell.FindStringSubmatch(page)
	assert.Equal(t, urls[2], urls[3])
}

func TestLeavesOtherPagesAlone(t *testing.T) {
	for path, page := range map[string]string{
		"/login":                     shell,
		"/share/x":                   shell,
		"/api/file/raw?path=a.html":  shell,
		"/session/static/index.html": shell,
		"/":                          "<p>static/boot.js is gone</p>",
	} {
		response := call{path: path}.to(proxyTo(t, startUpstream(t, servePage(page))))
		assert.Equal(t, page, response.Body.String(), path)
		assert.Equal(t, "script-src 'self'", response.Header().Get("Content-Security-Policy"), path)
	}
}

func TestAsksForTheShellAloneUncompressed(t *testing.T) {
	gzip := http.Header{"Accept-Encoding": {"gzip"}}
	assert.Empty(t, call{header: gzip}.forwarded(t).Header.Get("Accept-Encoding"))
	assert.Equal(t, "gzip", call{path: "/api/session", header: gzip}.forwarded(t).Header.Get("Accept-Encoding"))
}

func TestAmendsOnlyTheDirectiveThatGovernsScripts(t *testing.T) {
	for policy, want := range map[string]string{
		"default-src 'self'; script-src a; img-src b": "default-src 'self'; script-src a 'wasm-unsafe-eval'; img-src b",
		"script-src-elem a; default-src b;":           "script-src-elem a; default-src b 'wasm-unsafe-eval';",
		"SCRIPT-SRC a, script-src b":                  "SCRIPT-SRC a 'wasm-unsafe-eval', script-src b 'wasm-unsafe-eval'",
		"script-src 'wasm-unsafe-eval' a":             "script-src 'wasm-unsafe-eval' a",
		"img-src a":                                   "img-src a",
	} {
		header := http.Header{"Content-Security-Policy": {policy, policy}}
		allowWasm(header)
		assert.Equal(t, []string{want, want}, header["Content-Security-Policy"])
	}
}

func TestServesTheAdapterUnderItsHash(t *testing.T) {
	handler := proxyTo(t, startUpstream(t, servePage(shell)))
	urls := injectedShell.FindStringSubmatch(call{}.to(handler).Body.String())
	require.NotNil(t, urls)
	const forever = "public, max-age=31536000, immutable"
	for path, want := range map[string][2]string{
		"/" + urls[1]:                  {"hermes.js", forever},
		"/session/" + urls[1]:          {"hermes.js", forever},
		"/" + urls[2]:                  {"turnkeep.wasm", forever},
		"/turnkeep/hermes.01d.js":      {"hermes.js", "no-cache"},
		"/turnkeep/turnkeep.01d.wasm":  {"turnkeep.wasm", "no-cache"},
		"/turnkeep/something.01d.wasm": {"404 page not found\n", ""},
	} {
		response := call{path: path}.to(handler)
		assert.Equal(t, want, [2]string{response.Body.String(), response.Header().Get("Cache-Control")}, path)
	}
}

func TestForwardsARequestAsItCame(t *testing.T) {
	header := http.Header{"Cookie": {"s=1"}, "Origin": {"https://chat.example"}, "X-Hermes-Csrf-Token": {"t"}}
	file := strings.Repeat("\x00\xff", 1<<20)
	const path = "/api/a%2Fb//c?x=1;2&y=%zz"
	got := call{method: "POST", path: path, host: "chat.example", header: header, body: strings.NewReader(file)}.forwarded(t)
	assert.Equal(t, path, got.RequestURI)
	assert.Equal(t, "chat.example", got.Host)
	assert.Subset(t, got.Header, header)
	assert.EqualValues(t, len(file), got.ContentLength)
	body, _ := io.ReadAll(got.Body)
	assert.True(t, string(body) == file, "the upload changed")
}

func TestNeverReusesAConnectionThatCarriedABody(t *testing.T) {
	for _, method := range []string{"POST", "GET"} {
		assert.True(t, call{method: method, body: strings.NewReader("{}")}.forwarded(t).Close, method)
	}
	assert.False(t, call{}.forwarded(t).Close)
}

// Upstream refuses a large upload by answering and hanging up. The send then fails, and that error
// must not take the answer's place.
func TestKeepsAnAnswerThatCameBeforeAHangUp(t *testing.T) {
	url := startUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := w.(http.Hijacker).Hijack()
		_, _ = io.WriteString(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		_ = conn.Close()
	})
	conn, err := dial(t.Context(), "tcp", strings.TrimPrefix(url, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	upload, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(make([]byte, 32<<20)))
	require.NoError(t, err)
	require.NoError(t, upload.Write(conn))
	response, err := http.ReadResponse(bufio.NewReader(conn), upload)
	require.NoError(t, err)
	assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode)
}

func TestRefusesABodyOfUnknownLength(t *testing.T) {
	chunked := call{method: "POST", body: io.MultiReader(strings.NewReader("{}"))}
	assert.Equal(t, http.StatusLengthRequired, chunked.to(proxyTo(t, startUpstream(t, servePage("")))).Code)
}

func TestBelievesForwardingHeadersOnlyFromThisMachine(t *testing.T) {
	claims := http.Header{
		"Forwarded": {"for=127.0.0.1"}, "X-Real-Ip": {"127.0.0.1"}, "X-Real-Host": {"a.example"},
		"X-Forwarded-Host": {"a.example"}, "X-Forwarded-Proto": {"https"},
	}
	assert.Subset(t, call{header: claims}.forwarded(t).Header, claims)
	remote := call{peer: "203.0.113.9:1", header: claims}.forwarded(t)
	for name := range claims {
		assert.NotContains(t, remote.Header, name)
	}
}

func TestAppendsThePeerToForwardedFor(t *testing.T) {
	header := http.Header{"X-Forwarded-For": {"10.0.0.1", "127.0.0.1"}, "Connection": {"X-Forwarded-For"}}
	got := call{peer: "203.0.113.9:1", header: header}.forwarded(t)
	assert.Equal(t, []string{"10.0.0.1, 127.0.0.1, 203.0.113.9"}, got.Header["X-Forwarded-For"])
}

func TestPassesEachEventOnAtOnce(t *testing.T) {
	front := startUpstream(t, proxyTo(t, startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: 1\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})).ServeHTTP)
	response, err := (&http.Client{Timeout: time.Minute}).Get(front + "/api/chat/stream")
	require.NoError(t, err)
	defer response.Body.Close()
	line, err := bufio.NewReader(response.Body).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "data: 1\n", line)
}

func TestSaysWhatToDoWhenUpstreamIsDown(t *testing.T) {
	url := startUpstream(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	handler := proxyTo(t, url)
	message := "Turnkeep cannot reach Hermes WebUI at " + url + ". Start it, or restart Turnkeep with the right --upstream."

	api := call{path: "/api/sessions"}.to(handler)
	assert.Equal(t, http.StatusBadGateway, api.Code)
	assert.JSONEq(t, `{"error":"`+message+`"}`, api.Body.String())

	page := call{header: http.Header{"Accept": {"text/html,*/*"}}}.to(handler)
	assert.Equal(t, http.StatusBadGateway, page.Code)
	assert.Contains(t, page.Body.String(), "<p>"+message+"</p>")

	for _, header := range []http.Header{{"Accept": {"text/event-stream"}}, {"Referer": {"http://localhost/"}}} {
		assert.PanicsWithValue(t, http.ErrAbortHandler, func() { call{path: "/api/sessions", header: header}.to(handler) })
	}
	write := call{method: http.MethodPost, path: "/api/chat/start", header: http.Header{"Referer": {"http://localhost/"}}}
	assert.Equal(t, http.StatusBadGateway, write.to(handler).Code)
}

func TestMarksARequestThatNeverLeft(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	assert.Contains(t, call{path: "/api/chat/start"}.to(proxyTo(t, stopped.URL)).Body.String(), `"unsent":true`)
}

func TestRefusesToProxyAnotherTurnkeep(t *testing.T) {
	inner := startUpstream(t, proxyTo(t, startUpstream(t, servePage(shell))).ServeHTTP)
	assert.Equal(t, http.StatusLoopDetected, call{}.to(proxyTo(t, inner)).Code)
}
