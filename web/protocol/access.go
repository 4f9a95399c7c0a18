package protocol

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// loginCheckURL is a cheap request that needs a login and has no effect.
var loginCheckURL = url.URL{Path: "/api/chat/stream/status"}

// requestSpecificPrefixes begin the names of the headers that describe one request rather than its sender.
var requestSpecificPrefixes = []string{
	"Accept", "Connection", "Content-", "Expect", "Idempotency-", "Last-Event-", "Sec-Websocket-", "Turnkeep-", "Upgrade",
}

// newClientRequest returns a GET of target from the sender of original: the same peer, host and credentials.
func newClientRequest(original *http.Request, target url.URL) *http.Request {
	r := original.Clone(original.Context())
	r.Method, r.URL, r.RequestURI = http.MethodGet, &target, target.RequestURI()
	r.Body, r.ContentLength = http.NoBody, 0
	maps.DeleteFunc(r.Header, func(name string, _ []string) bool {
		for _, prefix := range requestSpecificPrefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	})
	return r
}

func buildReadURL(conversationID string, query url.Values) url.URL {
	query.Set("session_id", conversationID)
	query.Set("resolve_model", "0")
	return url.URL{Path: readPath, RawQuery: query.Encode()}
}

// checkLogin returns a response that is OK if the server accepts the credentials of r.
func (h *Handler) checkLogin(r *http.Request) *response { return h.checkAccess(r, loginCheckURL) }

// checkReadAccess returns a response that is OK if the server lets the sender of r read a conversation.
func (h *Handler) checkReadAccess(r *http.Request, conversationID string) *response {
	return h.checkAccess(r, buildReadURL(conversationID, url.Values{"messages": {"0"}}))
}

// checkAccess shares one request among concurrent callers whose headers are all equal, since any header can be
// a credential. A request that began before a change of login is not shared after it.
func (h *Handler) checkAccess(original *http.Request, target url.URL) *response {
	r := newClientRequest(original, target)
	peer := r.RemoteAddr[:max(strings.LastIndexByte(r.RemoteAddr, ':'), 0)]
	key := fmt.Sprintf("%d %q %q %q %q", h.loginChanges.getCount(), peer, r.Host, r.RequestURI, r.Header)
	result, _, _ := h.accessChecks.Do(key, func() (any, error) {
		return fetchResponse(context.WithoutCancel(r.Context()), h.Front, r), nil
	})
	return result.(*response)
}
