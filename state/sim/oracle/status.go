package oracle

import (
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// Activity is the state of a page's network for the visible conversation.
type Activity struct {
	IsOffline bool
	// IsRewriting is set while a rewrite request has no outcome.
	IsRewriting bool
}

// CheckStatus checks that the visible conversation says what it waits for, and that Stop has taken
// effect. Call it after each step of a schedule.
func (o *Oracle) CheckStatus(page *Page, activity Activity) {
	v := page.getViewOfMirror(page.Visible())
	mirror := v.mirror
	if o.isDeleted(v.conversation) {
		return
	}
	v.lastSeenTurnID = v.findLastTurnID()
	if (activity.IsOffline || activity.IsRewriting) && mirror.WaitReason == screen.NoWait {
		ReportViolation(Visible, "%v: no wait reason is shown in the state %+v", v, activity)
	}
	if len(v.sending) > 0 && v.sending[0].mustBeRetried() && v.sending[0].page == page && mirror.WaitReason == screen.NoWait {
		ReportViolation(Visible, "%v: no wait reason is shown while a send is retried", v)
	}
	if len(v.sending) > 0 && v.sending[0].turn == nil && !mirror.Busy &&
		!o.applyExemption(SendShownAsOtherTurn, o.hasSameTextTurn(v.sending[0])) {
		ReportViolation(Visible, "%v: a message is being sent, and the conversation is shown as idle", v)
	}
	if !mirror.Loaded && mirror.Error == "" && !activity.IsOffline && !activity.IsRewriting &&
		!page.IsReading(server.GetConversationIndex(mirror.ID)) {
		ReportViolation(Visible, "%v: the history is neither loaded nor being read, and no error is shown", v)
	}
	o.checkStopApplied(v)
}
