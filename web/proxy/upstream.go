package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	// Upstream drops a connection that has been idle for 30 s. Let go first.
	idleTimeout = 20 * time.Second
	// Each idle connection holds one of upstream's threads.
	maxIdleConnections = 16
	answerTimeout      = 10 * time.Second
	maxDocumentBytes   = 16 << 20
)

// UnsafeError says why a server must not be exposed.
type UnsafeError string

func (e UnsafeError) Error() string { return string(e) }

const (
	errNoLogin UnsafeError = "Hermes WebUI has no password, so any client would get its terminal; " +
		"set HERMES_WEBUI_PASSWORD"
	errTrustedHeader UnsafeError = "Hermes WebUI trusts a login header, so any client could name its own user; " +
		"keep Turnkeep on loopback, behind the proxy that sets that header"
)

// Upstream is a Hermes WebUI server.
type Upstream struct {
	url    *url.URL
	client *http.Client
}

// NewUpstream checks the form of rawURL. It does not contact the server.
func NewUpstream(rawURL string) (*Upstream, error) {
	base, err := ParseBaseURL(rawURL)
	if err != nil {
		return nil, err
	}
	return &Upstream{url: base, client: &http.Client{
		Timeout:       answerTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:         dial,
			TLSHandshakeTimeout: answerTimeout,
			DisableCompression:  true,
			IdleConnTimeout:     idleTimeout,
			MaxIdleConnsPerHost: maxIdleConnections,
		},
	}}, nil
}

// ParseBaseURL accepts an http or https address with an optional path, and drops a final slash.
func ParseBaseURL(rawURL string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimRight(rawURL, "/"))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("%q is not a URL like http://127.0.0.1:8787", rawURL)
	}
	if base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, fmt.Errorf("%q must have no user name, query or fragment", base.Redacted())
	}
	return base, nil
}

func (u *Upstream) String() string { return u.url.String() }

// pagePath is the path of a forwarded request as upstream's routes name it.
func (u *Upstream) pagePath(forwarded *url.URL) string {
	return strings.TrimPrefix(forwarded.Path, u.url.Path)
}

// Get reads a document without logging in. Any status but 200 is an error.
func (u *Upstream) Get(ctx context.Context, path string) ([]byte, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.url.JoinPath(path).String(), nil)
	if err != nil {
		return nil, nil, err
	}
	response, err := u.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil, fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	body, err := readDocument(response)
	return body, response.Header, err
}

// readDocument reads and closes the body of response.
func readDocument(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	var document bytes.Buffer
	document.Grow(int(min(response.ContentLength, maxDocumentBytes)) + bytes.MinRead)
	_, err := document.ReadFrom(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
	return document.Bytes(), err
}

// CheckLogin returns nil only if upstream makes even a loopback peer log in.
func (u *Upstream) CheckLogin(ctx context.Context) error {
	body, _, err := u.Get(ctx, "api/auth/status")
	if err != nil {
		return fmt.Errorf("cannot read Hermes WebUI's login status: %w", err)
	}
	var status struct {
		Enabled *bool `json:"auth_enabled"`
		Trusted bool  `json:"trusted_auth_enabled"`
	}
	switch {
	case json.Unmarshal(body, &status) != nil || status.Enabled == nil:
		return fmt.Errorf("%s does not answer like Hermes WebUI", u)
	case status.Trusted:
		return errTrustedHeader
	case !*status.Enabled:
		return errNoLogin
	}
	return nil
}

// IsUnsafe tells a login check that found an open door from one that got no usable answer.
func IsUnsafe(err error) bool { return errors.As(err, new(UnsafeError)) }
