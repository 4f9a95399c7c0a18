package proxy

import (
	"cmp"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decodeBody(t *testing.T, response *httptest.ResponseRecorder) string {
	require.Equal(t, strconv.Itoa(response.Body.Len()), response.Header().Get("Content-Length"))
	var reader io.Reader = response.Body
	switch response.Header().Get("Content-Encoding") {
	case "br":
		reader = brotli.NewReader(reader)
	case "gzip":
		var err error
		reader, err = gzip.NewReader(reader)
		require.NoError(t, err)
	}
	body, err := io.ReadAll(reader)
	require.NoError(t, err)
	return string(body)
}

func requestEncoded(handler http.Handler, path, encodings string) *httptest.ResponseRecorder {
	return call{path: path, header: http.Header{"Accept-Encoding": {encodings}}}.to(handler)
}

// serveGzip answers with the current value of content, which is also its ETag, and of status if that is not 0.
func serveGzip(content *string, status *int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("ETag", `W/"`+*content+`"`)
		w.WriteHeader(cmp.Or(*status, http.StatusOK))
		_, _ = w.Write(compressBytes([]byte(*content), "gzip"))
	}
}

func TestCompressesTheShellAsTheClientAccepts(t *testing.T) {
	handler := proxyTo(t, startUpstream(t, servePage(shell)))
	for accepted, expected := range map[string]string{"gzip, br": "br", "gzip, br;q=0": "gzip", "": ""} {
		response := requestEncoded(handler, "/", accepted)
		assert.Equal(t, expected, response.Header().Get("Content-Encoding"))
		assert.Equal(t, "Accept-Encoding", response.Header().Get("Vary"))
		assert.Regexp(t, injectedShell, decodeBody(t, response))
	}
}

func TestRecompressesOnlyScriptsAndStylesheets(t *testing.T) {
	content, status := "one", 0
	handler := proxyTo(t, startUpstream(t, serveGzip(&content, &status)))
	for path, expected := range map[string]string{
		"/static/ui.js?v=1":        "br",
		"/static/vendor/a.css":     "br",
		"/static//ui.js":           "gzip",
		"/static/a.svg":            "gzip",
		"/api/file/raw?path=/a.js": "gzip",
	} {
		response := requestEncoded(handler, path, "gzip, br")
		assert.Equal(t, expected, response.Header().Get("Content-Encoding"), path)
		assert.Equal(t, content, decodeBody(t, response), path)
	}
	assert.Equal(t, "gzip", requestEncoded(handler, "/static/ui.js", "gzip").Header().Get("Content-Encoding"))
}

func TestServesACopyOnlyWhileUpstreamServesItsSource(t *testing.T) {
	content, status := "one", 0
	handler := proxyTo(t, startUpstream(t, serveGzip(&content, &status)))
	getScript := func() string { return decodeBody(t, requestEncoded(handler, "/static/ui.js?v=1", "gzip, br")) }
	assert.Equal(t, "one", getScript())
	assert.Equal(t, "one", getScript())
	content = "two"
	assert.Equal(t, "two", getScript())
	content, status = "refused", http.StatusUnauthorized
	assert.Equal(t, "refused", getScript())
}

func TestPassesScriptsUnchangedOnceTheCacheIsFull(t *testing.T) {
	content, status := "one", 0
	handler := proxyTo(t, startUpstream(t, serveGzip(&content, &status)))
	handler.(*proxy).staticFiles.putFile("/static/large.js", staticFile{body: make([]byte, maxStaticCacheBytes)})
	assert.Equal(t, "gzip", requestEncoded(handler, "/static/ui.js", "gzip, br").Header().Get("Content-Encoding"))
}

func TestAppendsThePatchToTheServiceWorker(t *testing.T) {
	handler := proxyTo(t, startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "work() // "+r.Header.Get("Accept-Encoding"))
	}))
	script := decodeBody(t, requestEncoded(handler, "/sw.js?v=1", "gzip"))
	assert.True(t, strings.HasPrefix(script, "work() // \n"), script)
	assert.True(t, strings.HasSuffix(script, string(workerPatch)), script)
}

func TestGivesThePreloadScannerTheBaseThatThePageWrites(t *testing.T) {
	const baseScript = `<script>document.write('<base href="'+root+'">')</script>`
	handler := proxyTo(t, startUpstream(t, servePage(baseScript+shell)))
	assert.Contains(t, call{path: "/session/a1"}.to(handler).Body.String(), baseScript+`<base href="../"><script src=`)
	assert.Contains(t, call{path: "/"}.to(handler).Body.String(), baseScript+`<script src=`)
}
