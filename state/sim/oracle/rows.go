package oracle

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// item is a piece of a turn on screen.
type item struct {
	// turn is nil for a local prompt, until inferTurn has chosen one.
	turn  *server.Turn
	parts server.PartSet
	// local is nil for a stored row.
	local *screen.Row
}

// viewCheck is one pass over a view's rows. Its slices are reused.
type viewCheck struct {
	*Oracle
	view      *view
	localRows []screen.Row
	items     []item
	// lastTurn is the last turn so far whose order was checked.
	lastTurn *server.Turn

	// These replace the view's fields when the pass ends.
	shownParts    []server.PartSet
	inferredTurns []*server.Turn
	noteIDs       []string
	sending       []*Send
}

func (o *Oracle) checkView(v *view) {
	c := &o.check
	c.Oracle, c.view, c.lastTurn = o, v, nil
	c.shownParts = append(c.shownParts[:0], make([]server.PartSet, len(o.server.Turns))...)
	c.inferredTurns, c.noteIDs, c.sending, v.sendingInput = c.inferredTurns[:0], c.noteIDs[:0], c.sending[:0], 0

	v.steerInput = 0
	c.listItems()
	for index := range c.items {
		if c.items[index].turn == nil {
			c.inferTurn(index)
		}
		c.checkItem(&c.items[index])
	}
	for _, send := range c.sending {
		c.checkSendingRow(send)
	}
	c.checkSteady()
	if workspace := v.mirror.Workspace; workspace != "" && workspace != server.Workspaces[v.conversation] {
		ReportViolation(Owner, "%v: the workspace is %s", v, workspace)
	}
	if v.mirror.Complete {
		o.checkWholeTranscript(v, "a history marked complete")
	}

	v.wasLoaded, v.checkedEvictionCount = v.mirror.Loaded, v.mirror.EvictionCount
	v.shownParts, c.shownParts = c.shownParts, v.shownParts
	v.inferredTurns, c.inferredTurns = c.inferredTurns, v.inferredTurns
	v.noteIDs, c.noteIDs = c.noteIDs, v.noteIDs
	v.sending, c.sending = c.sending, v.sending
}

// listItems reads the window from top to bottom.
func (c *viewCheck) listItems() {
	mirror := c.view.mirror
	c.localRows, c.items = mirror.AppendLocalRows(c.localRows[:0]), c.items[:0]
	index := mirror.Start
	addStoredRows := func(end int) {
		for ; index < end; index++ {
			if origin := &c.server.Origins[mirror.GetHandle(index)]; origin.TurnID != 0 {
				c.items = append(c.items, item{turn: c.server.Turns[origin.TurnID], parts: origin.Parts})
			}
		}
	}
	for i := range c.localRows {
		if row := &c.localRows[i]; row.Local.Kind == record.Steer {
			c.checkSteer(row)
		} else if row.Local.Before >= mirror.Start {
			addStoredRows(min(row.Local.Before, mirror.End))
			c.addLocalRow(row)
		}
	}
	addStoredRows(mirror.End)
}

func (c *viewCheck) addLocalRow(row *screen.Row) {
	switch {
	case row.Role == transcript.Other:
		c.checkNote(row)
	case row.Status == screen.Sending:
		c.addSendingRow(row)
	case row.Role == transcript.User:
		c.items = append(c.items, item{parts: server.PromptPart, local: row})
	default:
		c.visitTokens(row, func(turn *server.Turn, part server.PartSet) {
			c.items = append(c.items, item{turn: turn, parts: part, local: row})
		})
	}
}

func (o *Oracle) visitTokens(row *screen.Row, visit func(*server.Turn, server.PartSet)) {
	for index := range row.Segments {
		text := row.Segments[index].Text
		if row.Segments[index].Kind == record.Tool {
			text = row.Segments[index].ID
		}
		for start := strings.IndexByte(text, '#'); start >= 0; start = strings.IndexByte(text, '#') {
			turn, part, end := o.server.ParseToken(text, start)
			visit(turn, part)
			text = text[end:]
		}
	}
}

func (c *viewCheck) addSendingRow(row *screen.Row) {
	send := c.findSend(row.Local.ID)
	if send == nil || slices.Contains(c.sending, send) {
		ReportViolation(Once, "%v: the row of message %s is repeated, or was never submitted", c.view, row.Local.ID)
	}
	if send.conversation != c.view.conversation {
		ReportViolation(Owner, "%v: message %s belongs to another conversation", c.view, send.MessageID)
	}
	// With a stored prompt above, the row is a duplicate, which checkSendingRow reports.
	if first := slices.IndexFunc(c.items, func(each item) bool { return each.turn == send.turn }); send.turn != nil && first >= 0 &&
		c.items[first].parts != server.PromptPart && !c.applyExemption(SendBesideStoredCopy, c.isSendAmbiguous(send) || send.hasVoidKey(c.view.page)) {
		ReportViolation(Ordered, "%v: message %s is below its answer", c.view, send.MessageID)
	}
	c.sending = append(c.sending, send)
	c.view.sendingInput |= input.FindInText(row.Text)
	for _, name := range row.Attachments {
		c.view.sendingInput |= input.FindInText(name)
	}
}

// checkSendingRow is Once for a send that has no outcome yet.
func (c *viewCheck) checkSendingRow(send *Send) {
	if send.turn != nil && c.shownParts[send.turn.ID]&server.PromptPart != 0 &&
		!c.applyExemption(SendBesideStoredCopy, c.isSendAmbiguous(send) || send.hasVoidKey(c.view.page)) {
		ReportViolation(Once, "%v: message %s is shown beside its own turn", c.view, send.MessageID)
	}
}

// checkItem is Owner, Once and Ordered for one item, given those above it.
func (c *viewCheck) checkItem(current *item) {
	turn, parts := current.turn, current.parts
	if turn.Conversation != c.view.conversation {
		ReportViolation(Owner, "%v: turn %d belongs to another conversation", c.view, turn.ID)
	}
	above := c.shownParts[turn.ID]
	c.shownParts[turn.ID] |= parts
	if above&parts != 0 {
		if !c.isDuplicateExempt(turn) {
			ReportViolation(Once, "%v: %s is shown twice", c.view, describeParts(turn, above&parts))
		}
		return
	}
	c.checkPartOrder(current, above)
	if c.lastTurn == nil || turn.ID >= c.lastTurn.ID {
		c.lastTurn = turn
	} else if !c.isDisorderExempt(turn) && !c.isDisorderExempt(c.lastTurn) {
		ReportViolation(Ordered, "%v: %s is below the later turn %d", c.view, describeParts(turn, parts), c.lastTurn.ID)
	}
}

// checkPartOrder is Ordered within one turn. above has the turn's parts that are shown above the item.
func (c *viewCheck) checkPartOrder(current *item, above server.PartSet) {
	turn, parts := current.turn, current.parts
	// A client-only detail row has no position within the stored row that joins the turn's text.
	if parts == 0 || current.local != nil && current.local.Local.ID != "" {
		return
	}
	if current.local != nil && parts > 1<<1 && above&(parts>>1) == 0 {
		ReportViolation(Ordered, "%v: the part before %s is missing", c.view, describeParts(turn, parts))
	}
	if turn.HasEnded {
		above &= turn.StoredParts | server.PromptPart
	}
	if above > parts&-parts {
		ReportViolation(Ordered, "%v: %s is below a later part", c.view, describeParts(turn, parts))
	}
}

func describeParts(turn *server.Turn, parts server.PartSet) string {
	switch {
	case parts == 0:
		return "a row of turn " + turn.StreamID
	case parts&server.PromptPart != 0:
		return "the prompt of turn " + turn.StreamID
	}
	return "part " + strings.TrimSpace(turn.GetToken(bits.TrailingZeros8(uint8(parts))))
}
