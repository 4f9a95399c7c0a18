package sim

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// maxAcceptedSends is the number of accepted keys that a read lists.
const maxAcceptedSends = 8

// proxy is the key store in front of the server, under the Proxy setup.
type proxy struct {
	restartCount int
	// keyCount counts the keys that pages have created. The first expiredCount are too old.
	keyCount, expiredCount int
	// firstRequests has the served request of each stored key.
	firstRequests map[string]*request
	acceptedSends [server.ConversationCount][]*request
}

func (s *simulation) isProxied() bool { return s.executed.Setup&Proxy != 0 }

func (p *proxy) getKeyScope() string { return "p" + strconv.Itoa(p.restartCount) + "-" }

// isKeyValid reports whether the proxy would store key, or has stored it.
func (p *proxy) isKeyValid(key string) bool {
	number, isInScope := strings.CutPrefix(key, p.getKeyScope())
	ordinal, _ := strconv.Atoi(number)
	return isInScope && ordinal > p.expiredCount
}

// createKey returns a key in the scope of the page's last response, or an empty string before the first.
func (t *tab) createKey() string {
	if t.keyScope == "" {
		return ""
	}
	t.proxy.keyCount++
	return t.keyScope + strconv.Itoa(t.proxy.keyCount)
}

// getRevision identifies the end of a transcript and its running turn.
func getRevision(c *server.Conversation) string {
	revision := strconv.Itoa(c.Transcript.Len())
	if rowCount := c.Transcript.Len(); rowCount > 0 {
		revision += "-" + strconv.Itoa(c.Transcript.Handles[rowCount-1])
	}
	if c.Running != nil {
		revision += c.Running.StreamID
	}
	return revision
}

// routeRequest passes a request through the proxy, if there is one. forward is upstream's side of it.
func (s *simulation) routeRequest(r *request, forward func(*request)) {
	if r.isServed = true; !s.isProxied() {
		forward(r)
		return
	}
	p, c := &s.proxy, &s.server.Conversations[r.getConversationIndex()]
	switch first := p.firstRequests[r.key]; {
	case r.key != "" && !p.isKeyValid(r.key):
		r.response.failure = event.Failure{Status: http.StatusConflict, KeyStatus: event.KeyExpired}
	case first != nil:
		r.response = first.response
	default:
		if r.revision != "" && r.revision != getRevision(c) {
			r.response.failure.Status = http.StatusPreconditionFailed
		} else {
			forward(r)
		}
		p.storeResponse(r)
	}
	if r.response.keyScope = p.getKeyScope(); r.kind.isRead() {
		r.response.revision, r.response.acceptedSends = getRevision(c), p.acceptedSends[c.Index]
	}
}

func (p *proxy) storeResponse(r *request) {
	if r.key == "" {
		return
	}
	if p.firstRequests == nil {
		p.firstRequests = map[string]*request{}
	}
	p.firstRequests[r.key], r.response.failure.KeyStatus = r, event.KeyHonoured
	if accepted := &p.acceptedSends[r.getConversationIndex()]; r.kind == startRequest && r.response.failure.Status == 0 {
		*accepted = append((*accepted)[max(len(*accepted)-maxAcceptedSends+1, 0):], r)
	}
}

func (t *tab) restartProxy(Step) bool {
	t.proxy = proxy{restartCount: t.proxy.restartCount + 1, keyCount: t.proxy.keyCount}
	t.oracle.RecordKeysExpired()
	return t.isProxied()
}

// expireKeys makes every key that exists too old.
func (t *tab) expireKeys(Step) bool {
	t.proxy.expiredCount = t.proxy.keyCount
	t.oracle.RecordKeysExpired()
	return t.isProxied()
}

// loseUpstreamReply lets the server perform a keyed request, and the proxy store a 502 for it.
func (t *tab) loseUpstreamReply(step Step) bool {
	r := t.findRequest(step)
	if r == nil || r.key == "" || r.isServed || r.isAbandoned || t.isOffline {
		return false
	}
	t.routeRequest(r, func(r *request) {
		if r.send != nil {
			t.oracle.RecordKey(r.send, r.key, false)
		}
		t.handleRequest(r)
		r.response.failure = event.Failure{Status: http.StatusBadGateway}
	})
	return true
}

// announceChange can come at any time or never, whether or not the conversation has changed.
func (t *tab) announceChange(step Step) bool {
	c := &t.server.Conversations[step.conversation]
	if !t.isProxied() || !c.Exists() || t.isOffline {
		return false
	}
	t.sendEvent(&event.ChangeReported{Address: createAddress(c.ID)})
	return true
}
