package protocol

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	scopeBytes     = 8
	maxCookieNames = 16
)

// token is the prefix of an idempotency key, and the cursor of a socket's announcements.
type token struct {
	// scope identifies a client's credentials at one Handler, so it changes when the process restarts.
	scope string
	// issuedAt is the Handler's uptime.
	issuedAt time.Duration
}

func (t token) String() string { return fmt.Sprintf("%s.%d", t.scope, t.issuedAt.Microseconds()) }

func (h *Handler) issueToken(r *http.Request) token {
	return token{h.scopes.computeScope(r), h.getUptime()}
}

// parseToken reads the token at the start of text, and reports whether it can be an earlier one than current.
func parseToken(text string, current token) (token, bool) {
	scope, rest, _ := strings.Cut(text, ".")
	digits, _, _ := strings.Cut(rest, ".")
	microseconds, err := strconv.ParseUint(digits, 10, 52)
	parsed := token{scope, time.Duration(microseconds) * time.Microsecond}
	return parsed, err == nil && scope == current.scope && parsed.issuedAt <= current.issuedAt
}

// scopeHasher derives a scope from the Authorization header and the server's own cookies. Other cookies do not
// count, because a load balancer may change its cookie with every response.
type scopeHasher struct {
	secret []byte

	mu          sync.RWMutex
	cookieNames []string
}

func newScopeHasher() *scopeHasher {
	return &scopeHasher{secret: []byte(rand.Text()), cookieNames: []string{"hermes_session", "hermes_profile"}}
}

func (s *scopeHasher) computeScope(r *http.Request) string {
	mac := hmac.New(sha256.New, s.secret)
	fmt.Fprintf(mac, "%q", r.Header.Values("Authorization"))
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, name := range s.cookieNames {
		for _, cookie := range r.CookiesNamed(name) {
			fmt.Fprintf(mac, "%q%q", name, cookie.Value)
		}
	}
	return hex.EncodeToString(mac.Sum(nil)[:scopeBytes])
}

// learnCookieNames adds the cookies that a response sets, since an operator can rename the server's.
func (s *scopeHasher) learnCookieNames(header http.Header) {
	for _, cookie := range (&http.Response{Header: header}).Cookies() {
		s.mu.Lock()
		if len(s.cookieNames) < maxCookieNames && !slices.Contains(s.cookieNames, cookie.Name) {
			s.cookieNames = append(s.cookieNames, cookie.Name)
		}
		s.mu.Unlock()
	}
}
