package assets

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/web/assets/assetstest"
)

func fetchModule(t *testing.T, header http.Header) *httptest.ResponseRecorder {
	file, err := Load(assetstest.Files(), "turnkeep.wasm")
	require.NoError(t, err)
	request := httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header = header
	response := httptest.NewRecorder()
	file.ServeHTTP(response, request)
	return response
}

func TestServesTheSmallestAcceptedEncoding(t *testing.T) {
	for accept, expected := range map[string][2]string{
		"":                        {"", "turnkeep.wasm"},
		"gzip, deflate, br, zstd": {"br", "turnkeep.wasm.br"},
		"GZIP;q=0.5":              {"gzip", "turnkeep.wasm.gz"},
		"br;q=0, gzip":            {"gzip", "turnkeep.wasm.gz"},
		"br; q=0.0, gzip;q=0":     {"", "turnkeep.wasm"},
	} {
		response := fetchModule(t, http.Header{"Accept-Encoding": {accept}})
		assert.Equal(t, expected, [2]string{response.Header().Get("Content-Encoding"), response.Body.String()}, accept)
		assert.Equal(t, "application/wasm", response.Header().Get("Content-Type"))
		assert.Equal(t, "Accept-Encoding", response.Header().Get("Vary"))
	}
}

func TestRevalidatesEachEncodingByItsETag(t *testing.T) {
	etag := fetchModule(t, http.Header{"Accept-Encoding": {"br"}}).Header().Get("ETag")
	assert.Equal(t, 304, fetchModule(t, http.Header{"Accept-Encoding": {"br"}, "If-None-Match": {etag}}).Code)
	assert.Equal(t, 200, fetchModule(t, http.Header{"If-None-Match": {etag}}).Code)
}

func TestLoadErrorNamesTheBuildCommand(t *testing.T) {
	_, err := Load(assetstest.Files(), "absent.js")
	assert.ErrorContains(t, err, "make build")
}
