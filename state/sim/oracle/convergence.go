package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// minWindowRows is half a page. A window can be shorter than a page after its last turns were removed.
const minWindowRows = 15

// HasConversation reports whether a page shows or caches a conversation.
func (p *Page) HasConversation(conversation int) bool {
	return slices.ContainsFunc(p.views, func(v *view) bool { return v.conversation == conversation })
}

// CheckConvergence checks the conversation that pages show, once no request, stream or timer is pending.
func (o *Oracle) CheckConvergence(pages []*Page) {
	for _, page := range pages {
		if v := page.getViewOfMirror(page.Visible()); v.mirror.ID != "" {
			o.checkFrameAtRest(v)
			o.checkRowsAtRest(v)
			o.checkUnsentAtRest(v)
			o.checkArtifacts(v)
		}
	}
	if len(pages) == 2 && pages[0].Visible().ID == pages[1].Visible().ID {
		o.checkTabsAgree(pages[0].Visible(), pages[1].Visible())
	}
}

// CheckInputAtRest is CheckInput for the end of a schedule, when a page must show all input.
func (o *Oracle) CheckInputAtRest() { o.checkInput(true) }

func (o *Oracle) checkFrameAtRest(v *view) {
	mirror := v.mirror
	rowCount := o.server.Conversations[v.conversation].Transcript.Len()
	if mirror.End != rowCount || mirror.Total != rowCount || mirror.Start == mirror.End && rowCount > 0 {
		ReportViolation(Converges, "%v: rows %d to %d of %d are shown, and the server has %d", v, mirror.Start, mirror.End, mirror.Total, rowCount)
	}
	if mirror.Start > 0 && mirror.End-mirror.Start < minWindowRows {
		ReportViolation(Converges, "%v: the window has only rows %d to %d", v, mirror.Start, mirror.End)
	}
	if mirror.Loading || mirror.Error != "" || mirror.Reconnecting || mirror.IsRewritePending() || len(mirror.Interactions) > 0 || mirror.WaitReason != screen.NoWait {
		ReportViolation(Converges, "%v: the frame is not idle: %+v", v, mirror.Frame)
	}
	next := slices.IndexFunc(mirror.Queue, func(message record.Message) bool { return !message.Paused })
	isWaiting := next >= 0 && !mirror.HasInput(mirror.Queue[next].ID)
	if v.steerInput != 0 {
		ReportViolation(Converges, "%v: steer %v still waits", v, v.steerInput)
	}
	if mirror.Busy || isWaiting {
		ReportViolation(Converges, "%v: the server is idle, and busy=%t, queue waiting=%t", v, mirror.Busy, isWaiting)
	}
}

func (o *Oracle) checkRowsAtRest(v *view) {
	handles := o.server.Conversations[v.conversation].Transcript.Handles
	for index := v.mirror.Start; index < v.mirror.End; index++ {
		if !o.server.IsSameRow(v.mirror.GetHandle(index), handles[index]) {
			ReportViolation(Converges, "%v: row %d is missing or is not the server's", v, index)
		}
	}
	for _, row := range v.mirror.AppendLocalRows(nil) {
		if row.Status != screen.ClientOnly {
			ReportViolation(Converges, "%v: the row %q stays %s", v, row.Text, row.Status)
		}
		o.checkCommandAtRest(v, &row)
		o.checkErrorOnce(v, &row)
		o.visitTokens(&row, func(turn *server.Turn, _ server.PartSet) {
			// A page that never read a turn's stored copy cannot tell a removed turn from an unstored one.
			// A detail row shows that it did read one, unless that was the next turn's.
			if turn.IsRemoved && !o.applyExemption(RemovedTurnKeptLocal, row.Local.ID == "" || o.findNextTurnWithSameText(turn) != nil) {
				ReportViolation(Converges, "%v: turn %d was removed, and its detail stays", v, turn.ID)
			}
		})
	}
}

// checkErrorOnce checks that a detail row does not repeat the stored error of the turn above it.
func (o *Oracle) checkErrorOnce(v *view, row *screen.Row) {
	if row.Local.Error == "" || row.Local.ID == "" {
		return
	}
	turnID := o.server.Origins[v.mirror.GetHandle(row.Local.Before-1)].TurnID
	for index := range v.mirror.End {
		if stored, _ := v.mirror.GetStoredRow(index); stored != nil && stored.Failed && o.server.Origins[v.mirror.GetHandle(index)].TurnID == turnID {
			ReportViolation(Once, "%v: the error of turn %d is shown twice", v, turnID)
		}
	}
}

// hasLocalAnswer also considers the local rows above the window.
func (o *Oracle) hasLocalAnswer(v *view, turn *server.Turn) (isFound bool) {
	for _, row := range v.mirror.AppendLocalRows(nil) {
		o.visitTokens(&row, func(owner *server.Turn, _ server.PartSet) { isFound = isFound || owner == turn })
	}
	return isFound
}

// checkUnsentAtRest is Once for a message that is both stored on the server and offered to be sent again.
func (o *Oracle) checkUnsentAtRest(v *view) {
	for _, message := range v.mirror.Unsent {
		send := o.findSend(message.ID)
		if send == nil || send.turn == nil || send.turn.StoredParts == 0 {
			continue
		}
		isUndecidable := !send.hasValidKey && (o.isSendAmbiguous(send) || send.hasVoidKey(v.page) || send.isLate || o.hasFailedRead[v.conversation])
		if !o.applyExemption(DeliveredSendKeptUnsent, isUndecidable) {
			ReportViolation(Once, "%v: message %s is unsent, and the server has stored it", v, message.ID)
		}
	}
}

// checkArtifacts checks that the list has the file of each tool call on screen, and none of a removed turn.
func (o *Oracle) checkArtifacts(v *view) {
	items := v.mirror.Artifacts()
	for id, parts := range v.shownParts {
		turn := o.server.Turns[id]
		if parts&server.ToolPart != 0 && turn.HasToolCall() &&
			!slices.ContainsFunc(items, func(item artifact.Item) bool { return item.Path == turn.GetArtifactPath() }) {
			ReportViolation(Converges, "%v: the artifact list lacks %s", v, turn.GetArtifactPath())
		}
	}
	for _, item := range items {
		turn := o.server.GetTurnByArtifactPath(item.Path)
		if turn.Conversation != v.conversation {
			ReportViolation(Owner, "%v: the artifact %s belongs to another conversation", v, item.Path)
		}
		isAboveWindow := !v.mirror.Complete && slices.Max(item.Rows) < v.mirror.Start
		if turn.IsRemoved && !o.hasLocalAnswer(v, turn) &&
			!o.applyExemption(RemovedArtifactListed, isAboveWindow) {
			ReportViolation(Converges, "%v: the artifact %s belongs to a removed turn", v, item.Path)
		}
	}
}

func (o *Oracle) checkTabsAgree(first, second *screen.Conversation) {
	isSameMessage := func(a, b record.Message) bool { return a.ID == b.ID && a.Equal(b.Content) }
	if (!slices.EqualFunc(first.Queue, second.Queue, isSameMessage) || len(first.Unsent) != len(second.Unsent)) &&
		!o.applyExemption(TabsDifferWithoutStorage, o.hasStorageFailed) {
		ReportViolation(Converges, "the tabs show different queues or unsent items in conversation %q", first.ID)
	}
	if !first.Draft.Equal(second.Draft) && !o.applyExemption(TabsDifferWithoutStorage, o.hasStorageFailed) {
		ReportViolation(Converges, "the tabs show different drafts in conversation %q", first.ID)
	}
}
