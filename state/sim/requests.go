package sim

import (
	"net/http"
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

type requestKind uint8

const (
	newestRequest requestKind = iota
	olderRequest
	fullRequest
	undoRequest
	keepRequest
	truncateRequest
	clearRequest
	compressRequest
	regenerateRequest
	forkRequest
	answerRequest
	saveRequest
	cancelRequest
	createRequest
	uploadRequest
	startRequest
)

var requestKindNames = []string{
	"newest", "older", "full", "undo", "keep", "truncate", "clear", "compress", "regenerate",
	"fork", "answer", "save", "cancel", "create", "upload", "start",
}

func (k requestKind) isRead() bool    { return k <= fullRequest }
func (k requestKind) isRewrite() bool { return k >= undoRequest && k <= regenerateRequest }
func (k requestKind) isSend() bool    { return k >= createRequest }

// request is on its way to the server or, once served, on its way back.
type request struct {
	tab  *tab
	kind requestKind
	// conversationID is the id in the request, and ownerID the conversation's id in the page now.
	conversationID, ownerID string
	ticket                  int
	limit, before           int
	// promptHandle is the prompt that the user saw when asking for a rewrite.
	promptHandle int
	// rewrite is the one that the request performs, or that a read can verify.
	rewrite       *oracle.Rewrite
	interactionID string
	content       record.Content
	send          *oracle.Send
	turn          *server.Turn
	// key and revision are empty unless the request uses the proxy's protocol.
	key, revision string

	isServed bool
	// isAbandoned is set when no page waits for the response.
	isAbandoned bool
	response    response
}

// response is what the server answered.
type response struct {
	// failure.Status is 0 for success.
	failure            event.Failure
	page               server.Page
	running            *server.Turn
	draft              record.Content
	interaction        *server.Interaction
	nextTurnID         int
	conversationID     string
	keyScope, revision string
	acceptedSends      []*request
}

func (r *request) getConversationIndex() int { return server.GetConversationIndex(r.conversationID) }

// isMachineRewrite reports whether a RequestRewrite effect has made the request, and not the page under a ticket.
func (r *request) isMachineRewrite() bool { return r.rewrite != nil && r.ticket == 0 }

func (t *tab) sendRequest(r *request) {
	r.tab, r.ownerID = t, r.conversationID
	t.requests = append(t.requests, r)
}

// repeatRequest sends a copy of first, which any page may have made.
func (t *tab) repeatRequest(first *request, ownerID string) {
	r := *first
	r.isServed, r.isAbandoned, r.response = false, false, response{}
	t.sendRequest(&r)
	r.ownerID = ownerID
}

// findRequest returns the request that a step names, or nil.
func (t *tab) findRequest(step Step) *request {
	for _, r := range t.requests {
		if r.tab == t && r.kind == step.requestKind && r.getConversationIndex() == step.conversation {
			if step.choice--; step.choice < 0 {
				return r
			}
		}
	}
	return nil
}

// hasRequest reports whether the page waits for a response of some kind.
func (t *tab) hasRequest(conversation int, matches func(requestKind) bool) bool {
	return slices.ContainsFunc(t.requests, func(r *request) bool {
		return r.tab == t && !r.isAbandoned && matches(r.kind) && r.getConversationIndex() == conversation
	})
}

func (s *simulation) removeRequest(r *request) {
	s.requests = slices.DeleteFunc(s.requests, func(other *request) bool { return other == r })
}

// serveRequest lets a request reach the server. Its response stays in the network.
func (t *tab) serveRequest(step Step) bool {
	r := t.findRequest(step)
	if r == nil || r.isServed || t.isOffline {
		return false
	}
	t.routeRequest(r, t.handleRequest)
	if r.isAbandoned {
		t.removeRequest(r)
	}
	return true
}

// deliverResponse serves a request if necessary, and gives its response to the page.
func (t *tab) deliverResponse(step Step) bool {
	r := t.findRequest(step)
	if r != nil {
		t.completeRequest(r)
	}
	return r != nil
}

func (t *tab) completeRequest(r *request) {
	t.removeRequest(r)
	if !r.isServed && !t.isOffline {
		t.routeRequest(r, t.handleRequest)
	}
	if !r.isAbandoned && !t.isOffline {
		t.keyScope = r.response.keyScope
	}
	switch {
	case r.isAbandoned:
	case t.isOffline:
		t.handleFailure(r, networkError)
	case r.response.failure.Status != 0:
		cause := r.response.failure
		t.handleFailure(r, failure{Failure: cause, isUnconfirmed: cause.Status == http.StatusBadGateway && !cause.Unsent})
	default:
		t.handleSuccess(r)
	}
}
