// Package assets holds the files that the build embeds in the command, and serves them compressed.
package assets

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

//go:embed all:built
var built embed.FS

// Built returns the output of `make build`.
func Built() fs.FS {
	files, _ := fs.Sub(built, "built") // Fails only on a malformed name.
	return files
}

// The mime package is not used, because the Windows registry can map .js to text/plain.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".wasm": "application/wasm",
}

// File is one asset with its compressed copies.
type File struct {
	// Hash changes whenever the content does.
	Hash string

	contentType            string
	identity, brotli, gzip []byte
}

// Load reads name, name.br and name.gz.
func Load(files fs.FS, name string) (*File, error) {
	f := &File{contentType: contentTypes[path.Ext(name)]}
	for suffix, body := range map[string]*[]byte{"": &f.identity, ".br": &f.brotli, ".gz": &f.gzip} {
		var err error
		if *body, err = Read(files, name+suffix); err != nil {
			return nil, err
		}
	}
	sum := sha256.Sum256(f.identity)
	f.Hash = hex.EncodeToString(sum[:8])
	return f, nil
}

// Read returns one built file, or an error that says how to build it.
func Read(files fs.FS, name string) ([]byte, error) {
	body, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, fmt.Errorf("this binary lacks its web assets; build it with `make build`: %w", err)
	}
	return body, nil
}

// ServeHTTP serves the file at a URL whose content may change, so browsers revalidate it.
func (f *File) ServeHTTP(w http.ResponseWriter, r *http.Request) { f.serveEncoded(w, r, "no-cache") }

// ServeImmutable serves the file at a URL that contains Hash.
func (f *File) ServeImmutable(w http.ResponseWriter, r *http.Request) {
	f.serveEncoded(w, r, "public, max-age=31536000, immutable")
}

func (f *File) serveEncoded(w http.ResponseWriter, r *http.Request, cacheControl string) {
	h := w.Header()
	encoding := ChooseEncoding(r)
	body := map[string][]byte{"": f.identity, "br": f.brotli, "gzip": f.gzip}[encoding]
	if encoding != "" {
		h.Set("Content-Encoding", encoding)
	}
	h.Set("Content-Type", f.contentType)
	h.Set("Content-Length", strconv.Itoa(len(body))) // ServeContent omits it for an encoded body.
	h.Set("Cache-Control", cacheControl)
	h.Set("ETag", `"`+f.Hash+encoding+`"`)
	h.Set("Vary", "Accept-Encoding")
	h.Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// ChooseEncoding returns "br" if r accepts it, or else "gzip" if r accepts that, or else "".
func ChooseEncoding(r *http.Request) string {
	for _, encoding := range []string{"br", "gzip"} {
		if acceptsEncoding(r, encoding) {
			return encoding
		}
	}
	return ""
}

func acceptsEncoding(r *http.Request, encoding string) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if name, params, _ := mime.ParseMediaType(offer); name == encoding {
			quality, err := strconv.ParseFloat(params["q"], 64)
			return err != nil || quality > 0
		}
	}
	return false
}
