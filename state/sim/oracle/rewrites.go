package oracle

import (
	"math"
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// Rewrite is a change of the transcript that the user has asked for.
type Rewrite struct {
	kind event.RewriteKind
	// lastShownTurnID is the highest id of a turn on screen when the user asked.
	lastShownTurnID int
	// shownSends had no response then.
	shownSends []*Send
	// firstUnreadTurnID is the lowest id of a turn that the read which verified the rewrite cannot have returned.
	firstUnreadTurnID int
	// prompt is the input that is sent afterwards.
	prompt                           input.Set
	isRequested, isApplied, isForked bool
	// isStopped is set by a Stop while the rewrite is pending, which applies to its prompt.
	isStopped bool
}

// CreateUnverifiedRewrite returns a rewrite that a page requests by itself, with no read before it.
func (o *Oracle) CreateUnverifiedRewrite(page *Page) *Rewrite {
	return &Rewrite{lastShownTurnID: page.getViewOfMirror(page.Visible()).findLastTurnID()}
}

// RecordRewriteClick notes that the user asks the machine for a rewrite of the visible conversation.
func (o *Oracle) RecordRewriteClick(page *Page, kind event.RewriteKind, prompt input.Set) {
	v := page.getViewOfMirror(page.Visible())
	page.rewrites[v.conversation] = &Rewrite{
		kind: kind, lastShownTurnID: o.findLastSeenTurnID(v), firstUnreadTurnID: math.MaxInt, prompt: prompt,
		shownSends: slices.DeleteFunc(slices.Clone(o.sends), func(send *Send) bool { return send.page != page || !send.isInFlight() }),
	}
}

// findLastSeenTurnID is findLastTurnID, where a local prompt stands for the latest known turn with its text.
func (o *Oracle) findLastSeenTurnID(v *view) int {
	lastID := v.findLastTurnID()
	for _, turn := range o.knownTurns {
		if turn.Conversation == v.conversation && slices.ContainsFunc(v.inferredTurns, func(shown *server.Turn) bool { return shown.Text == turn.Text }) {
			lastID = max(lastID, turn.ID)
		}
	}
	return lastID
}

// GetPendingRewrite returns the rewrite that a read which begins now can verify, or nil.
func (p *Page) GetPendingRewrite(conversation int) *Rewrite { return p.rewrites[conversation] }

// RecordRead notes that the page receives such a read, which the server answered when the next turn's id was nextTurnID.
func (r *Rewrite) RecordRead(nextTurnID int) {
	if !r.isRequested {
		r.firstUnreadTurnID = min(r.firstUnreadTurnID, nextTurnID)
	}
}

// RecordRefusal notes that the proxy has refused a request without forwarding it, so the page may make another.
func (r *Rewrite) RecordRefusal() { r.isRequested = false }

// RecordFork checks that the server makes one copy for one click.
func (r *Rewrite) RecordFork() {
	if r.isForked {
		ReportViolation(Intended, "a conversation is forked twice")
	}
	r.isForked = true
}

// RecordRewriteRequest checks that a page makes one request for each rewrite that the user asks for.
func (o *Oracle) RecordRewriteRequest(page *Page, conversationID string, kind event.RewriteKind) *Rewrite {
	conversation := server.GetConversationIndex(conversationID)
	rewrite := page.rewrites[conversation]
	if rewrite == nil || rewrite.isRequested || rewrite.kind != kind {
		ReportViolation(Intended, "tab %d requests a rewrite of conversation %q that the user has not asked for", page.tabIndex+1, conversationID)
	}
	if rewrite.isRequested = true; kind != event.Fork {
		o.RecordRewrite(conversation)
	}
	return rewrite
}

// RecordRemovedTurns checks that a page's rewrite has removed only turns that it showed or that lay above its window.
func (o *Oracle) RecordRemovedTurns(before server.Transcript, conversation int, rewrite *Rewrite) {
	if rewrite.isApplied {
		ReportViolation(Intended, "a rewrite of conversation %s is performed twice", server.Names[conversation])
	}
	if rewrite.isApplied = true; before.Len() == 0 {
		return
	}
	lastID := o.server.Origins[before.Handles[before.Len()-1]].TurnID
	isShownSend := slices.ContainsFunc(rewrite.shownSends, func(send *Send) bool { return send.turn == o.server.Turns[lastID] })
	hasRevision := o.isProxied && rewrite.isRequested
	if lastID > rewrite.lastShownTurnID && !isShownSend && o.server.Turns[lastID].IsRemoved &&
		!o.applyExemption(RewriteOfUnseenTurn, !hasRevision && lastID >= rewrite.firstUnreadTurnID) {
		ReportViolation(Intended, "a rewrite of conversation %s removed turn %d, which the user had not seen", server.Names[conversation], lastID)
	}
}

// CheckRewriteReport checks what the user is told of a rewrite: isFailure for one that changed nothing.
func (o *Oracle) CheckRewriteReport(page *Page, conversationID string, isFailure bool) {
	conversation := server.GetConversationIndex(conversationID)
	rewrite := page.rewrites[conversation]
	if rewrite != nil && rewrite.isApplied && isFailure && !o.isDeleted(conversation) {
		ReportViolation(Honest, "tab %d reports a rewrite of conversation %q as failed, and the server has performed it", page.tabIndex+1, conversationID)
	}
}

// RecordRewriteDone notes that the user is told of a rewrite's success, and returns its kind. A clear removes the
// client-only rows too, and a turn that the server never stored is removed without a request.
func (o *Oracle) RecordRewriteDone(page *Page, conversationID string) event.RewriteKind {
	v := page.getView(conversationID)
	rewrite := page.rewrites[v.conversation]
	if !rewrite.isRequested {
		o.RecordRewrite(v.conversation)
	}
	if rewrite.kind == event.Clear {
		o.RecordRemoval(v.steerInput)
		for _, row := range v.mirror.AppendLocalRows(nil) {
			o.RecordNoteRemoval(row.Local.ID)
		}
	}
	return rewrite.kind
}
