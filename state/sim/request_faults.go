package sim

import (
	"net/http"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/screen"
)

// failure is what a page learns of a failed request.
type failure struct {
	event.Failure
	// isUnconfirmed is set if the request may have reached the server, or may still reach it.
	isUnconfirmed bool
}

var (
	networkError = failure{Failure: event.Failure{Name: "TypeError"}, isUnconfirmed: true}
	timeoutError = failure{Failure: event.Failure{Name: "TimeoutError"}, isUnconfirmed: true}
	// gatewayTimeout is made up by an intermediary.
	gatewayTimeout = failure{Failure: event.Failure{Status: 524}, isUnconfirmed: true}
	serverError    = failure{Failure: event.Failure{Status: http.StatusBadRequest}}
	// hostError is thrown before a request is made.
	hostError = failure{Failure: event.Failure{Name: "Error"}}
	// staleRuntime is a 409 whose cause is not a running turn.
	staleRuntime = failure{Failure: event.Failure{Status: http.StatusConflict, NotBusy: true}}
	// upstreamDown is the proxy's report that it could not connect.
	upstreamDown = failure{Failure: event.Failure{Status: http.StatusBadGateway, Unsent: true}}
)

// dropRequest loses a request or its response.
func (t *tab) dropRequest(step Step) bool {
	r := t.findRequest(step)
	if r == nil {
		return false
	}
	if t.removeRequest(r); !r.isAbandoned {
		t.handleFailure(r, networkError)
	}
	return true
}

// rejectRequest returns an action that answers a request with an error before the server handles it.
func rejectRequest(cause failure) func(*tab, Step) bool {
	return func(t *tab, step Step) bool {
		r := t.findRequest(step)
		if r == nil || r.isServed || r.isAbandoned {
			return false
		}
		// A 400 comes from a server in front of the proxy. The key store has any other refusal.
		if r.key != "" && cause != serverError && !t.isOffline {
			t.routeRequest(r, func(r *request) { r.response.failure = cause.Failure })
			return true
		}
		t.removeRequest(r)
		t.handleFailure(r, cause)
		return true
	}
}

// abandonSend returns an action that fails a chat/start request. If it is not served yet, it still can be.
func abandonSend(cause failure) func(*tab, Step) bool {
	return func(t *tab, step Step) bool {
		r := t.findRequest(step)
		if r == nil || r.isAbandoned || r.kind != startRequest {
			return false
		}
		if r.isAbandoned = true; r.isServed {
			t.removeRequest(r)
		}
		t.handleFailure(r, cause)
		return true
	}
}

// repeatResponse commits a spent ticket again, with a result that would empty the screen.
func (t *tab) repeatResponse(Step) bool {
	if t.lastSpentTicket == 0 {
		return false
	}
	if _, err := t.stepMachine(&event.Commit{Ticket: t.lastSpentTicket, Page: &event.Page{}}, screen.Input{}); err == nil {
		oracle.ReportViolation(Crash, "tab %d accepted ticket %d twice", t.index+1, t.lastSpentTicket)
	}
	return true
}
