// Package oracle checks the invariants in docs/guarantees.md. It reads each tab's screen, the
// browser's storage and the model server, and is told of the user's actions and of requests. It
// receives no event, effect, row key, decision or verdict of the machine.
//
// A check that fails panics with a *Violation.
package oracle

import (
	"fmt"

	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// Invariant names a property that must always hold.
type Invariant string

// The invariants.
const (
	Owner     Invariant = "Owner"
	Kept      Invariant = "Kept"
	Once      Invariant = "Once"
	Steady    Invariant = "Steady"
	Ordered   Invariant = "Ordered"
	Honest    Invariant = "Honest"
	Converges Invariant = "Converges"
	Intended  Invariant = "Intended"
	Visible   Invariant = "Visible"
)

// Violation is a failed check.
type Violation struct {
	Invariant Invariant
	// Check identifies the kind of failure. It is the same in every schedule.
	Check  string
	Detail string
}

func (v *Violation) Error() string { return string(v.Invariant) + ": " + v.Detail }

// ReportViolation ends the simulation. The format is also the violation's Check.
func ReportViolation(invariant Invariant, format string, args ...any) {
	panic(&Violation{Invariant: invariant, Check: format, Detail: fmt.Sprintf(format, args...)})
}

// Page is what can be observed of one page load.
type Page struct {
	Screen  screen.Screen
	Storage storage.Client
	// Visible is the conversation on screen.
	Visible func() *screen.Conversation
	// IsReading reports whether a history read of a conversation is in flight or scheduled.
	IsReading func(conversation int) bool

	tabIndex int
	views    []*view
	// rewrites has the last one that the user has asked the machine for in each conversation.
	rewrites    [server.ConversationCount]*Rewrite
	answeredIDs []string
	// unwrittenBoxInput has been typed into text boxes since the page last had no write pending. A box is hidden while
	// its prompt is reread.
	unwrittenBoxInput input.Set
}

// Oracle is the record of one simulation.
type Oracle struct {
	// Used has the exemptions that the simulation has needed so far.
	Used ExemptionSet

	denied   ExemptionSet
	server   *server.Server
	database *storage.Database
	// pages has each tab's current page, or nil before its first load.
	pages [2]*Page
	inputLedger
	sendLedger
	turnIntent
	noteLedger
	// rewriteCounts counts the rewrite requests and responses of each conversation.
	rewriteCounts    [server.ConversationCount]int
	hasStorageFailed bool
	// isProxied means that sends have keys and rewrites have revisions, so fewer exemptions apply.
	isProxied bool
	// check is reused for every view.
	check viewCheck
}

// New returns an oracle that applies every exemption but the denied ones.
func New(model *server.Server, database *storage.Database, denied ExemptionSet, isProxied bool) *Oracle {
	return &Oracle{server: model, database: database, denied: denied, isProxied: isProxied}
}

// RecordPageLoad begins to observe a tab's new page.
func (o *Oracle) RecordPageLoad(tabIndex int, page *Page) {
	page.tabIndex, o.pages[tabIndex] = tabIndex, page
}

// getOtherPage returns the other tab's page, or nil.
func (o *Oracle) getOtherPage(page *Page) *Page { return o.pages[1-page.tabIndex] }

// hasUnreceivedWrites reports whether the other tab has a change that page has not received.
func (o *Oracle) hasUnreceivedWrites(page *Page) bool {
	other := o.getOtherPage(page)
	return other != nil && (other.Storage.HasPendingWrites() || len(page.Storage.Inbox) > 0)
}

func (o *Oracle) isDeleted(conversation int) bool {
	return o.server.Conversations[conversation].IsDeleted
}

// getRewriteCount changes whenever a rewrite of a conversation is requested, performed or answered.
func (o *Oracle) getRewriteCount(conversation int) int {
	return o.rewriteCounts[conversation] + o.server.Conversations[conversation].RewriteCount
}

// RecordRewrite notes that a page has sent a rewrite request, or received its outcome.
func (o *Oracle) RecordRewrite(conversation int) { o.rewriteCounts[conversation]++ }
