package sim

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// tab is a browser tab. Its own fields survive a reload.
type tab struct {
	*simulation
	index int
	// ids has the id by which the tab knows each conversation.
	ids       [server.ConversationCount]string
	visible   int
	isOffline bool
	// page is nil until the tab's first load.
	*page
}

// page is one page load: a host with no rules of its own around one machine.
type page struct {
	name        string
	step        StepFunc
	observed    oracle.Page
	connections []*connection
	timers      []timer
	renames     []*effect.Renamed
	slices      []pageSlice
	// hasStaleSlice is set once a page has ended before its last slice.
	hasStaleSlice bool
	// deferred runs once the current step's effects have been performed.
	deferred        []func()
	lastSpentTicket int
	watchedPages    []string
	// isWriteRejected has the outcome of each message's last write.
	isWriteRejected map[string]bool
	// files has the files whose bytes the page holds.
	files input.Set
	// keyScope is that of the last response from the proxy.
	keyScope string
	// lastRewrites has each conversation's last request for a RequestRewrite effect.
	lastRewrites [server.ConversationCount]*request
}

func createAddress(conversationID string) event.Address {
	return event.Address{Conversation: conversationID}
}

func (t *tab) getVisibleID() string { return t.ids[t.visible] }
func (t *tab) getOtherTab() *tab    { return &t.tabs[1-t.index] }

func (t *tab) getVisibleMirror() *screen.Conversation {
	return t.observed.Screen.Conversation(t.getVisibleID())
}

// resolveID follows a conversation's id through the rotations that the page has seen.
func (t *tab) resolveID(id string) string {
	for _, renamed := range t.renames {
		if id != "" && id == renamed.Conversation {
			id = renamed.To
		}
	}
	return id
}

func (t *tab) loadPage() {
	t.pageCount++
	machine := state.New()
	if t.config.OnDecision != nil {
		machine.Trace(t.config.OnDecision)
	}
	t.page = &page{name: "t" + strconv.Itoa(t.pageCount), step: machine.Step, isWriteRejected: map[string]bool{}}
	if t.executed.Setup&(Proxy|LateScope) == Proxy {
		t.keyScope = t.proxy.getKeyScope()
	}
	if t.config.WrapStep != nil {
		t.step = t.config.WrapStep(t.name, t.step)
	}
	t.observed.Visible, t.observed.IsReading = t.getVisibleMirror, t.isReading
	t.oracle.RecordPageLoad(t.index, &t.observed)
	t.sendEvent(&event.Configure{Tab: t.name, Connected: true, SavesDrafts: true, Stores: true})
	if t.isOffline {
		t.sendEvent(&event.Online{})
	}
	t.restoreRecords(&event.Restore{Records: t.database.Records})
	t.sendEvent(&event.Open{Address: createAddress(t.getVisibleID())})
}

// sendEvent steps the machine with an event that it must accept.
func (t *tab) sendEvent(e event.Event) effect.Answer {
	return t.sendEventWithInput(e, screen.GetInput(e))
}

func (t *tab) sendEventWithInput(e event.Event, hostInput screen.Input) effect.Answer {
	answer, err := t.stepMachine(e, hostInput)
	if err != nil {
		oracle.ReportViolation(Crash, "tab %d refused %T: %v", t.index+1, e, err)
	}
	return answer
}

// stepMachine steps the machine, performs its effects and checks the screen.
func (t *tab) stepMachine(e event.Event, hostInput screen.Input) (effect.Answer, error) {
	if t.eventCount++; t.eventCount > maxEventCount {
		oracle.ReportViolation(oracle.Converges, "the schedule caused more than %d events", maxEventCount)
	}
	effects, err := t.step(e)
	answer := t.performEffects(effects, hostInput)
	t.oracle.CheckScreen(&t.observed)
	return answer, err
}

// runDeferredWork reports whether there was any.
func (t *tab) runDeferredWork() bool {
	work := t.deferred
	t.deferred = nil
	for _, run := range work {
		run()
	}
	return len(work) > 0
}

// reloadPage lets the page flush before it ends.
func (t *tab) reloadPage(Step) bool {
	t.sendEvent(&event.Flush{})
	client := &t.observed.Storage
	for _, transaction := range client.Transactions {
		t.commitWrites(transaction.Writes)
	}
	client.Transactions = nil
	t.replacePage()
	return true
}

func (t *tab) crashPage(Step) bool {
	t.replacePage()
	return true
}

func (t *tab) replacePage() {
	// A request that has left still reaches the server.
	t.requests = slices.DeleteFunc(t.requests, func(r *request) bool { return r.tab == t && r.isServed })
	for _, r := range t.requests {
		r.isAbandoned = r.isAbandoned || r.tab == t
	}
	client := &t.observed.Storage
	t.oracle.RecordPageEnd(&t.observed, client.HasFailed || client.HasPendingWrites())
	t.dropUnstoredCommands()
	if other := t.getOtherTab(); other.page != nil && slices.Contains(other.watchedPages, t.name) {
		other.enqueueEvent(&event.TabClosed{Tab: t.name})
	}
	t.loadPage()
}

// setOffline reports whether the state changed.
func (t *tab) setOffline(isOffline bool) bool {
	if t.isOffline == isOffline {
		return false
	}
	t.isOffline = isOffline
	t.sendEvent(&event.Online{Online: !isOffline})
	return true
}
