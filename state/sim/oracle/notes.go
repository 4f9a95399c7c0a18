package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// CommandTimeoutMs is how long a command waits for evidence before its outcome is unknown.
const CommandTimeoutMs = 10 * 60 * 1000

// Command is a note whose outcome is tracked.
type Command struct {
	NoteID   string
	SentAtMs float64
	// evidence is the most final state for which a page has received evidence, and evidencePage
	// that page, if it showed the command then.
	evidence     outcome.State
	evidencePage *Page
}

// noteLedger records client-only rows.
type noteLedger struct {
	removedNoteIDs []string
	commands       []*Command
	// NowMs is the browser's clock.
	NowMs float64
}

// FormatNote returns the JSON of a note, which names its conversation.
func FormatNote(conversation int) string { return `"` + server.Names[conversation] + `"` }

// RecordNoteRemoval notes that the user removes a client-only row.
func (o *Oracle) RecordNoteRemoval(noteID string) {
	o.removedNoteIDs = append(o.removedNoteIDs, noteID)
}

// IsNoteRemoved reports whether the user has removed a client-only row.
func (o *Oracle) IsNoteRemoved(noteID string) bool { return slices.Contains(o.removedNoteIDs, noteID) }

// RecordCommand notes that the user has sent a command.
func (o *Oracle) RecordCommand(noteID string) *Command {
	command := &Command{NoteID: noteID, SentAtMs: o.NowMs}
	o.commands = append(o.commands, command)
	return command
}

// RecordEvidence notes that a page receives evidence of a command's outcome.
func (o *Oracle) RecordEvidence(page *Page, command *Command, state outcome.State) {
	if state <= command.evidence {
		return
	}
	command.evidence, command.evidencePage = state, nil
	if slices.Contains(page.getViewOfMirror(page.Visible()).noteIDs, command.NoteID) {
		command.evidencePage = page
	}
}

func (c *viewCheck) checkNote(row *screen.Row) {
	if row.Text[1:2] != server.Names[c.view.conversation] {
		ReportViolation(Owner, "%v: note %s belongs to conversation %s", c.view, row.Local.ID, row.Text)
	}
	if slices.Contains(c.noteIDs, row.Local.ID) {
		ReportViolation(Once, "%v: note %s is shown twice", c.view, row.Local.ID)
	}
	c.noteIDs = append(c.noteIDs, row.Local.ID)
	command := c.findCommand(row.Local.ID)
	if command == nil {
		return
	}
	isSupported := row.Local.Outcome <= command.evidence
	if row.Local.Outcome == outcome.Unknown {
		isSupported = c.NowMs >= command.SentAtMs+CommandTimeoutMs
	}
	if !isSupported {
		ReportViolation(Honest, "%v: command %s is shown as %s without evidence", c.view, command.NoteID, describeOutcome(row.Local.Outcome))
	}
}

func describeOutcome(state outcome.State) string { return state.Names()[state] }

func (o *Oracle) findCommand(noteID string) *Command {
	for _, command := range o.commands {
		if command.NoteID == noteID {
			return command
		}
	}
	return nil
}

// checkCommandAtRest is Visible for a command: its row shows the evidence, or that there is none.
func (o *Oracle) checkCommandAtRest(v *view, row *screen.Row) {
	command := o.findCommand(row.Local.ID)
	if command == nil {
		return
	}
	isCurrent := row.Local.Outcome != outcome.Accepted
	if command.evidencePage == v.page {
		isCurrent = row.Local.Outcome == command.evidence
	}
	if !isCurrent && !o.applyExemption(TabsDifferWithoutStorage, o.hasStorageFailed && o.pages[1] != nil) {
		ReportViolation(Visible, "%v: command %s stays %s", v, command.NoteID, describeOutcome(row.Local.Outcome))
	}
}
