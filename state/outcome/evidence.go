package outcome

import (
	"cmp"
	"slices"
	"strings"
)

// Record is something in the transcript that answers a command with this text.
type Record struct {
	// ID is the same on every read. In a tree-shaped transcript it is the row's id.
	ID   string
	Text string
	// State is InteractionRequired, ResultObserved or Failed. Any other is no evidence.
	State State
	// AtMs is when the record was written, or 0 if that is not known.
	AtMs float64
}

// ReportAnswer takes evidence that the host has tied to one send, even after the command became Unknown
// by waiting. recordID names the copy of that evidence in the transcript, and may be empty. Unknown ends the wait of a
// command that has no evidence yet.
func (t *Tracker) ReportAnswer(id string, state State, recordID string) {
	i := findCommandIndex(t.commands, id)
	if i >= 0 && state == Unknown && t.commands[i].State == Accepted {
		t.commands[i].State = Unknown
	}
	if i < 0 || !isEvidence(state) {
		return
	}
	if recordID != "" {
		t.records.setValue(recordID, struct{}{})
	}
	t.commands[i].applyEvidence(state, recordID)
}

// ReportRecords assigns the records of one read of the transcript, given oldest first.
// Each goes to at most one command, once, however often it is read.
func (t *Tracker) ReportRecords(records []Record, nowMs float64) {
	records = records[max(0, len(records)-MaxRemembered):]
	// Remembering waits until the end, so that it cannot push out a record further on in this read.
	newIDs := map[string]bool{}
	for i, r := range records {
		if r.ID == "" || !isEvidence(r.State) {
			continue
		}
		if owner := t.findRecordOwner(r.ID); owner != nil {
			owner.applyEvidence(r.State, r.ID)
		} else if !t.records.hasKey(r.ID) && !newIDs[r.ID] {
			t.assignRecord(records[i:], cmp.Or(r.AtMs, nowMs))
		}
		newIDs[r.ID] = true
	}
	for _, r := range records {
		if newIDs[r.ID] {
			// A record with a time cannot go to a later command, and may be that of one which another tab has yet to share.
			if r.AtMs == 0 || t.findRecordOwner(r.ID) != nil {
				t.records.setValue(r.ID, struct{}{})
			}
			t.lastRecord = r.ID
		}
	}
}

func (t *Tracker) findRecordOwner(recordID string) *Command {
	for i := range t.commands {
		if c := &t.commands[i]; c.InteractionRecord == recordID || c.ResultRecord == recordID {
			return c
		}
	}
	return nil
}

// assignRecord gives the first of the remaining records to the earliest command on this branch that
// awaits it. Failing that, it is the result of a command sent on another branch.
func (t *Tracker) assignRecord(remaining []Record, atMs float64) {
	r := remaining[0]
	var offBranch *Command
	for i := range t.commands {
		c := &t.commands[i]
		if !t.isInSession(c) || !c.canAcceptRecord(r, atMs) || t.isBeforeSend(remaining, c) {
			continue
		}
		if c.PriorCommand != "" && findCommandIndex(t.commands, c.PriorCommand) < 0 {
			return
		}
		if !c.OffBranch {
			c.applyEvidence(r.State, r.ID)
			return
		}
		offBranch = cmp.Or(offBranch, c)
	}
	if offBranch == nil || r.State != ResultObserved {
		return
	}
	offBranch.ResultRecord = r.ID
	if offBranch.State != ResultObserved {
		offBranch.State, offBranch.HasOffBranchResult = Unknown, true
	}
}

// isBeforeSend reports whether the first of the remaining records was in the transcript before the send.
func (t *Tracker) isBeforeSend(remaining []Record, c *Command) bool {
	return t.listAncestors(c.Anchor)[remaining[0].ID] ||
		c.PriorRecord != "" && slices.ContainsFunc(remaining, func(r Record) bool { return r.ID == c.PriorRecord })
}

// canAcceptRecord reports whether the record could be this command's. A command that was answered directly
// still awaits the transcript's copy, or an identical command would take the same result.
func (c *Command) canAcceptRecord(r Record, atMs float64) bool {
	if c.ResultRecord != "" || r.State == InteractionRequired && c.InteractionRecord != "" {
		return false
	}
	inTime := atMs >= c.SentAtMs && (atMs < c.getDeadlineMs() || c.State == InteractionRequired)
	return inTime && strings.TrimSpace(r.Text) == strings.TrimSpace(c.Text)
}

func (c *Command) applyEvidence(state State, recordID string) {
	switch {
	case c.HasOffBranchResult || c.State == Failed:
	case state == ResultObserved || state == Failed:
		c.State, c.ResultRecord = state, cmp.Or(c.ResultRecord, recordID)
	case c.State != ResultObserved:
		c.State, c.InteractionRecord = state, cmp.Or(c.InteractionRecord, recordID)
	}
}

func isEvidence(s State) bool { return s == InteractionRequired || s == ResultObserved || s == Failed }
