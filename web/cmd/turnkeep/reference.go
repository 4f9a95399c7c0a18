package main

import (
	"context"
	"io/fs"
	"net/http"

	"github.com/turnkeep/turnkeep/web/assets"
	"github.com/turnkeep/turnkeep/web/proxy"
)

const (
	referencePolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; " +
		"object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"

	errNoReferenceLogin proxy.UnsafeError = "the reference page has no login"
)

// guardReferencePage sets guard.Next to the reference page and backend.
func guardReferencePage(guard *proxy.Guard, files fs.FS, backend http.Handler) error {
	mux := http.NewServeMux()
	mux.Handle("/api/", backend)
	// The page uses relative URLs, so the browser also requests its assets under /session/.
	for name, patterns := range map[string][]string{
		"index.html":    {"/{$}", "/session/"},
		"app.js":        {"/app.js", "/session/app.js"},
		"app.css":       {"/app.css", "/session/app.css"},
		"turnkeep.wasm": {"/turnkeep.wasm", "/session/turnkeep.wasm"},
	} {
		file, err := assets.Load(files, name)
		if err != nil {
			return err
		}
		for _, pattern := range patterns {
			mux.Handle("GET "+pattern, file)
		}
	}
	guard.CheckLogin = func(context.Context) error { return errNoReferenceLogin }
	guard.Next = http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", referencePolicy)
		mux.ServeHTTP(w, r)
	}))
	return nil
}
