package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/web/assets/assetstest"
)

// startMockUpstream starts a mock Hermes WebUI with no password. Tests add routes to the returned mux.
func startMockUpstream(t *testing.T) (*http.ServeMux, string) {
	mux := http.NewServeMux()
	mux.Handle("/api/auth/status", newTextHandler(`{"auth_enabled":false}`))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return mux, server.URL
}

func newTextHandler(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Server", "HermesWebUI/1.2.3 Python/3")
		_, _ = io.WriteString(w, body)
	}
}

// startServeCommand runs the command on a free port. It returns the printed URL, and a function
// that cancels the command's context and returns its error.
func startServeCommand(t *testing.T, args ...string) (string, func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	outputReader, out := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := runCommand(newParser(ctx, assetstest.Files(), out), append(args, "--listen=127.0.0.1:0"))
		out.CloseWithError(err)
		done <- err
	}()
	line, err := bufio.NewReader(outputReader).ReadString('\n')
	require.NoError(t, err)
	return regexp.MustCompile(`http://\S+`).FindString(line), func() error { cancel(); return <-done }
}

func fetchURL(t *testing.T, url string) (*http.Response, string) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Accept-Encoding", "identity")
	return sendRequest(t, request)
}

func sendRequest(t *testing.T, request *http.Request) (*http.Response, string) {
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, string(body)
}

func TestServesTheReferencePage(t *testing.T) {
	url, _ := startServeCommand(t)
	for path, expected := range map[string]string{
		"": "index.html", "session/a1": "index.html", "app.css": "app.css", "session/app.js": "app.js",
		"turnkeep.wasm": "turnkeep.wasm",
	} {
		response, body := fetchURL(t, url+path)
		assert.Equal(t, expected, body)
		assert.Contains(t, response.Header.Get("Content-Security-Policy"), "script-src 'self' 'wasm-unsafe-eval';")
	}
}

func TestGuardsBothBackends(t *testing.T) {
	_, upstream := startMockUpstream(t)
	for _, backend := range []string{"--gateway=" + upstream, "--upstream=" + upstream} {
		url, _ := startServeCommand(t, backend, "--allow-host=chat.example")
		for host, isForbidden := range map[string]bool{"other.example": true, "chat.example": false} {
			request, _ := http.NewRequest(http.MethodGet, url+"api/auth/status", nil)
			request.Host = host
			response, _ := sendRequest(t, request)
			assert.Equal(t, isForbidden, response.StatusCode == http.StatusForbidden, "%s %s", backend, host)
		}
	}
}

func TestTheReferenceBackendRejectsCrossSiteRequests(t *testing.T) {
	url, _ := startServeCommand(t)
	request, _ := http.NewRequest(http.MethodPost, url+"api/session/new", strings.NewReader("{}"))
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	response, _ := sendRequest(t, request)
	assert.Equal(t, http.StatusForbidden, response.StatusCode)
}

func TestReadsFlagsFromTheEnvironment(t *testing.T) {
	_, upstream := startMockUpstream(t)
	t.Setenv("TURNKEEP_UPSTREAM", upstream)
	t.Setenv("TURNKEEP_BASE_PATH", "/chat")
	url, _ := startServeCommand(t)
	assert.True(t, strings.HasSuffix(url, "/chat/"), url)
	response, _ := fetchURL(t, url+"api/auth/status")
	assert.Contains(t, response.Header.Get("Server"), "HermesWebUI")
}

func TestHelpShowsCommandsAndServingFlags(t *testing.T) {
	var out strings.Builder
	parser := newParser(t.Context(), nil, &out)
	parser.Exit = func(int) {}
	_, _ = parser.Parse([]string{"--help"})
	assert.Contains(t, out.String(), "doctor --upstream=URL")
	assert.Contains(t, out.String(), "$TURNKEEP_LISTEN")
}

func TestReportsStartupErrors(t *testing.T) {
	_, upstream := startMockUpstream(t)
	for args, expected := range map[string]string{
		"--upstream=localhost:1":                          "not a URL like http://",
		"--upstream=http://me:secret@localhost":           `"http://me:xxxxx@localhost" must have no user name`,
		"--gateway=nowhere":                               "--gateway: ",
		"--listen=8788":                                   "--listen needs an address like",
		"--base-path=chat":                                "--base-path: ",
		"--allow-host=https://chat.example":               "not a host name",
		"--listen=" + upstream[len("http://"):]:           "choose another port",
		"--listen=:0":                                     "the reference page has no login",
		"--listen=0.0.0.0:0 --upstream=" + upstream:       "has no password",
		"--listen=:0 --upstream=" + upstream + "/nowhere": "cannot read Hermes WebUI's login status",
		"doctor --upstream=" + upstream + "/nowhere":      "correct --upstream",
	} {
		_, err := runUntilExit(t, `{}`, strings.Fields(args)...)
		assert.ErrorContains(t, err, expected, args)
	}
}

func TestShutdownEndsStreamsAndFinishesOtherRequests(t *testing.T) {
	mux, upstream := startMockUpstream(t)
	streamEnded := make(chan struct{})
	mux.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		close(streamEnded)
	})
	url, stop := startServeCommand(t, "--upstream", upstream)
	stopped := make(chan error, 1)
	mux.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		go func() { stopped <- stop() }()
		<-streamEnded
		_, _ = io.WriteString(w, "finished")
	})
	stream, err := http.Get(url + "stream")
	require.NoError(t, err)
	defer stream.Body.Close()

	_, body := fetchURL(t, url+"slow")
	assert.Equal(t, "finished", body)
	assert.NoError(t, <-stopped)
}

// runUntilExit runs a command that is expected to exit. A timeout stops one that serves instead.
func runUntilExit(t *testing.T, seams string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	files := assetstest.Files()
	files["seams.json"] = &fstest.MapFile{Data: []byte(seams)}
	var out strings.Builder
	err := runCommand(newParser(ctx, files, &out), args)
	return out.String(), err
}

func TestDoctorListsEachSeam(t *testing.T) {
	mux, upstream := startMockUpstream(t)
	mux.Handle("/static/index.html", newTextHandler(`<script src="https://cdn.example/x.js"></script>
		<!-- <script src="static/gone.js"></script> --><script src="static/boot.js?v=1" defer></script>`))
	mux.Handle("/static/boot.js", newTextHandler("const S={};\nlet a=0;\nasync function send(){\n  function inner(){}\n}\n"))

	out, err := runUntilExit(t, `{"drafts": {"required": ["S", "send"], "optional": ["inner"]}}`, "doctor", "--upstream", upstream)
	require.NoError(t, err)
	assert.Equal(t, "Upstream:       "+upstream+`
Version:        HermesWebUI/1.2.3
boot.js tag:    found
Safe to expose: no: Hermes WebUI has no password, so any client would get its terminal; set HERMES_WEBUI_PASSWORD

drafts: ready
  found    S
  found    send
  missing  inner (optional)
`, out)

	out, err = runUntilExit(t, `{"lineage": {"required": ["a", "sen"]}}`, "doctor", "--upstream", upstream)
	require.ErrorContains(t, err, "required seam is missing")
	assert.Contains(t, out, "lineage: left to upstream's own code\n  found    a\n  MISSING  sen\n")
}
