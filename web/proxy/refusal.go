package proxy

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"strings"
)

const refusalPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Turnkeep</title>
<main style="font: 1rem/1.5 system-ui; max-width: 36rem; margin: 15vh auto; padding: 1rem">
<h1>Turnkeep cannot show this page</h1>
<p>%s</p>
<p><a href="">Try again</a></p>
</main>
</html>
`

// refusal is upstream's error format.
type refusal struct {
	Error string `json:"error"`
	// Unsent tells the page that upstream never saw the request, so a message can safely wait and go later.
	Unsent bool `json:"unsent,omitempty"`
}

func refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	refusal{Error: message}.write(w, r, status)
}

// write explains the refusal as a page to a person, and as JSON to a script.
func (f refusal) write(w http.ResponseWriter, r *http.Request, status int) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if acceptsHTML(r) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, refusalPage, html.EscapeString(f.Error))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(f)
}

// expectsNetworkError reports whether r is a read by a loaded page. The page takes any status for a working
// server: only a broken connection shows its offline banner, or makes an EventSource retry. A write keeps
// its status, because the browser would repeat it on a new connection.
func expectsNetworkError(r *http.Request) bool {
	isPageRead := r.Method == http.MethodGet && r.Referer() != "" && !acceptsHTML(r)
	return isPageRead || r.Header.Get("Accept") == "text/event-stream"
}

func acceptsHTML(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

func unreachable(w http.ResponseWriter, r *http.Request, problem string, unsent bool) {
	if expectsNetworkError(r) {
		panic(http.ErrAbortHandler)
	}
	problem += " Start it, or restart Turnkeep with the right --upstream."
	refusal{Error: problem, Unsent: unsent}.write(w, r, http.StatusBadGateway)
}
