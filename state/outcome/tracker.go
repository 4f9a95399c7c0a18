package outcome

import (
	"cmp"
	"errors"
	"slices"
	"sort"
)

// ErrBadID refuses a command whose id is empty or already tracked.
var ErrBadID = errors.New("outcome: a command needs an id of its own")

// Tracker holds the commands of one conversation. The zero value is ready to use.
type Tracker struct {
	commands []Command // in send order
	reported []Command // as of the last call to TakeChanges

	agent, session string
	hasRestarted   bool // the agent restarted and no other session has been reported since

	leaf    string
	parents boundedMap[string]

	lastRecord string
	records    boundedMap[struct{}]
}

// Send describes a command as it leaves. An empty Agent, Session or Leaf means the one last reported.
type Send struct {
	ID      string
	Text    string
	AtMs    float64
	Agent   string
	Session string
	Leaf    string
}

// TrackCommand starts tracking a command. Past MaxCommands the oldest final one is evicted, or else the oldest.
func (t *Tracker) TrackCommand(s Send) error {
	c := Command{
		ID: s.ID, Text: s.Text, SentAtMs: s.AtMs,
		Agent: cmp.Or(s.Agent, t.agent), Session: s.Session, Anchor: s.Leaf,
	}
	if isSameAgent(c.Agent, t.agent) && cmp.Or(c.Session, t.session) == t.session {
		c.Session, c.Provisional = t.session, t.hasRestarted
	}
	if t.isInSession(&c) {
		c.Anchor, c.PriorRecord = cmp.Or(c.Anchor, t.leaf), t.lastRecord
	}
	c.Leaf = c.Anchor
	for i := range t.commands {
		if earlier := &t.commands[i]; earlier.Text == c.Text && earlier.ResultRecord == "" && t.isInSession(earlier) && t.isInSession(&c) {
			c.PriorCommand = earlier.ID
		}
	}
	return t.addCommand(c)
}

// RestoreCommands puts back stored commands, in send order among those already here.
// It skips any whose id is empty or tracked. Call ExpireCommands afterwards.
func (t *Tracker) RestoreCommands(stored []Command) {
	for _, c := range stored {
		if t.addCommand(c) != nil {
			continue
		}
		for _, id := range []string{c.InteractionRecord, c.ResultRecord} {
			if id != "" {
				t.records.setValue(id, struct{}{})
			}
		}
		sort.SliceStable(t.commands, func(i, j int) bool { return t.commands[i].SentAtMs < t.commands[j].SentAtMs })
	}
}

// ReplaceCommand applies another tab's copy of a command. It returns false, and keeps this tab's copy,
// if that has stronger evidence.
func (t *Tracker) ReplaceCommand(stored Command) bool {
	if i := findCommandIndex(t.commands, stored.ID); i >= 0 && t.commands[i].getEvidenceRank() > stored.getEvidenceRank() {
		return false
	}
	t.deleteCommand(stored.ID)
	t.RestoreCommands([]Command{stored})
	return true
}

func (t *Tracker) addCommand(c Command) error {
	if c.ID == "" || findCommandIndex(t.commands, c.ID) >= 0 {
		return ErrBadID
	}
	if len(t.commands) == MaxCommands {
		oldest := max(0, slices.IndexFunc(t.commands, func(old Command) bool { return old.isFinal() }))
		t.RemoveCommand(t.commands[oldest].ID)
	}
	t.commands = append(t.commands, c)
	return nil
}

// RemoveCommand drops a command, such as one whose send failed. Its evidence stays consumed.
func (t *Tracker) RemoveCommand(id string) {
	t.deleteCommand(id)
	for i := range t.commands {
		if c := &t.commands[i]; c.PriorCommand == id {
			c.PriorCommand = ""
		}
	}
}

// HasCommand reports whether the command with this id is tracked.
func (t *Tracker) HasCommand(id string) bool { return findCommandIndex(t.commands, id) >= 0 }

func (t *Tracker) deleteCommand(id string) {
	t.commands = slices.DeleteFunc(t.commands, func(c Command) bool { return c.ID == id })
}

// ExpireCommands marks as Unknown every command that has waited TimeoutMs without evidence.
func (t *Tracker) ExpireCommands(nowMs float64) {
	for i := range t.commands {
		if c := &t.commands[i]; c.State == Accepted && nowMs >= c.getDeadlineMs() {
			c.State = Unknown
		}
	}
}

// GetNextDeadline says when ExpireCommands next has work to do, if ever.
func (t *Tracker) GetNextDeadline() (atMs float64, ok bool) {
	for i := range t.commands {
		if c := &t.commands[i]; c.State == Accepted && (!ok || c.getDeadlineMs() < atMs) {
			atMs, ok = c.getDeadlineMs(), true
		}
	}
	return atMs, ok
}

// ListCommands returns a copy of every command, in send order.
func (t *Tracker) ListCommands() []Command {
	list := slices.Clone(t.commands)
	for i := range list {
		list[i].Hidden = list[i].OffBranch || !t.isInSession(&list[i])
	}
	return list
}

// TakeChanges returns the commands that are new or differ in any field since the last call,
// and the ids of those that were removed.
func (t *Tracker) TakeChanges() (changed []Command, removed []string) {
	current := t.ListCommands()
	for _, c := range current {
		if i := findCommandIndex(t.reported, c.ID); i < 0 || t.reported[i] != c {
			changed = append(changed, c)
		}
	}
	for _, c := range t.reported {
		if findCommandIndex(current, c.ID) < 0 {
			removed = append(removed, c.ID)
		}
	}
	t.reported = current
	return changed, removed
}

func findCommandIndex(commands []Command, id string) int {
	for i := range commands {
		if commands[i].ID == id {
			return i
		}
	}
	return -1
}
