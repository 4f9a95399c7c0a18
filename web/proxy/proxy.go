// Package proxy serves an unmodified Hermes WebUI with Turnkeep's adapter in its page.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
)

// via marks forwarded requests, so that a proxy aimed at itself fails at once.
const via = "1.1 turnkeep"

// Options configures the proxy.
type Options struct {
	Upstream *Upstream
	// Assets holds hermes.js and turnkeep.wasm with their compressed copies.
	Assets fs.FS
	Log    *log.Logger
}

// clientRequestKey names the client's own request, in the context of one whose Accept-Encoding was removed.
type clientRequestKey struct{}

type proxy struct {
	Options
	adapter     *adapter
	reverse     *httputil.ReverseProxy
	staticFiles *staticCache
}

// New returns the proxy. Upstream takes all of its clients for local ones, so the caller must put
// a Guard in front of it.
func New(options Options) (http.Handler, error) {
	adapter, err := loadAdapter(options.Assets)
	if err != nil {
		return nil, err
	}
	p := &proxy{Options: options, adapter: adapter, staticFiles: &staticCache{files: map[string]staticFile{}}}
	p.reverse = &httputil.ReverseProxy{
		Rewrite:        p.rewrite,
		ModifyResponse: p.modify,
		ErrorHandler:   p.fail,
		Transport:      options.Upstream.client.Transport,
		ErrorLog:       options.Log,
	}
	return p, nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case p.adapter.serve(w, r):
	case slices.Contains(r.Header.Values("Via"), via):
		refuse(w, r, http.StatusLoopDetected,
			"--upstream points at Turnkeep. Point it at Hermes WebUI's own address.")
	case r.ContentLength < 0:
		// Upstream would take a chunked body for an empty one.
		refuse(w, r, http.StatusLengthRequired, "Hermes WebUI needs a Content-Length header on this request.")
	default:
		p.reverse.ServeHTTP(w, r)
	}
}

func (p *proxy) rewrite(r *httputil.ProxyRequest) {
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	r.SetURL(p.Upstream.url)
	// Upstream compares Origin with Host.
	r.Out.Host = r.In.Host
	r.Out.Header.Add("Via", via)
	setForwarded(r)
	// Upstream leaves the body of a refused request unread. On a shared connection those bytes would
	// become the start of the next client's request.
	r.Out.Close = r.In.ContentLength != 0
	if isShell(r.In.Method, r.In.URL.Path) || r.In.URL.Path == workerPath {
		r.Out.Header.Del("Accept-Encoding")
		r.Out = r.Out.WithContext(context.WithValue(r.Out.Context(), clientRequestKey{}, r.In))
	}
}

// setForwarded appends the peer to X-Forwarded-For, which upstream reads from the right. Other
// claims about the client are believed only from a front proxy on this machine.
func setForwarded(r *httputil.ProxyRequest) {
	r.Out.Header["X-Forwarded-For"] = r.In.Header["X-Forwarded-For"]
	r.SetXForwarded()
	fromLoopback := IsLoopback(r.In.RemoteAddr)
	for _, name := range []string{"Forwarded", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Host", "X-Real-Ip"} {
		r.Out.Header.Del(name)
		if claim, ok := r.In.Header[name]; ok && fromLoopback {
			r.Out.Header[name] = claim
		}
	}
}

func (p *proxy) modify(response *http.Response) error {
	keepRedirectInMount(response)
	path := p.Upstream.pagePath(response.Request.URL)
	switch {
	case response.Request.Method != http.MethodGet || response.StatusCode != http.StatusOK:
		return nil
	case path == workerPath:
		return patchWorker(response)
	case isShell(http.MethodGet, path) && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return p.modifyShell(response, path)
	}
	return p.staticFiles.recompressResponse(response, path)
}

func (p *proxy) modifyShell(response *http.Response, pagePath string) error {
	page, err := readDocument(response)
	if err != nil {
		return err
	}
	if HasBootTag(page) {
		page = p.adapter.injectTags(page, response.Header, pagePath)
	} else {
		p.Log.Print("Hermes WebUI's page has no boot.js tag, so it is served without Turnkeep. Run `turnkeep doctor`.")
	}
	setCompressedBody(response, page, response.Request.Context().Value(clientRequestKey{}).(*http.Request))
	return nil
}

func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		panic(http.ErrAbortHandler)
	}
	p.Log.Printf("%s %q: %v", r.Method, r.URL.Path, err)
	network, isNetwork := errors.AsType[*net.OpError](err)
	unreachable(w, r, fmt.Sprintf("Turnkeep cannot reach Hermes WebUI at %s.", p.Upstream), isNetwork && network.Op == "dial")
}
