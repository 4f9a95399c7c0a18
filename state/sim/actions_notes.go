package sim

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// commandText is the same for every command, so that only the order of results tells whose they are.
const commandText = "/status"

// command is a command that the agent has received.
type command struct {
	*oracle.Command
	// result is nil until the agent has written the command's result to its transcript.
	result *outcome.Record
}

func (t *tab) addNote(Step) bool {
	t.sendEvent(&event.Note{Address: createAddress(t.getVisibleID()), JSON: oracle.FormatNote(t.visible)})
	return true
}

func (t *tab) removeNote(Step) bool {
	mirror := t.getVisibleMirror()
	for _, row := range mirror.AppendLocalRows(nil) {
		isCommand := slices.ContainsFunc(t.commands[t.visible], func(sent *command) bool { return sent.NoteID == row.Local.ID })
		if row.Role == transcript.Other && row.Local.Kind != record.Steer && row.Local.Before >= mirror.Start && !isCommand {
			t.oracle.RecordNoteRemoval(row.Local.ID)
			t.sendEvent(&event.RemoveNote{Address: createAddress(mirror.ID), ID: row.Local.ID})
			return true
		}
	}
	return false
}

// sendCommand is possible only in the first tab, because two tabs have no common send order.
func (t *tab) sendCommand(Step) bool {
	// The agent of the model forgets a cleared command, so its record could take the next one's result.
	hasClearedCommand := slices.ContainsFunc(t.database.Records, func(stored event.Stored) bool {
		return stored.Record.Command != nil && t.oracle.IsNoteRemoved(stored.Record.Command.ID)
	})
	if t.index != 0 || hasClearedCommand || t.hasForgottenCommand {
		return false
	}
	note := &event.Note{Address: createAddress(t.getVisibleID()), JSON: oracle.FormatNote(t.visible), Command: commandText, NowMs: t.oracle.NowMs}
	t.commands[t.visible] = append(t.commands[t.visible], &command{Command: t.oracle.RecordCommand(t.sendEvent(note).ID)})
	return true
}

// answerCommand reports evidence that the host has tied to the last command.
func (t *tab) answerCommand(step Step) bool {
	commands := t.commands[t.visible]
	if len(commands) == 0 || t.index != 0 {
		return false
	}
	last, state := commands[len(commands)-1], outcome.InteractionRequired+outcome.State(step.choice%2)
	t.oracle.RecordEvidence(&t.observed, last.Command, state)
	t.sendEvent(&event.CommandAnswered{Address: createAddress(t.getVisibleID()), ID: last.NoteID, State: state})
	return true
}

// completeCommand is the agent writing the result of its oldest pending command, unless that has timed out.
func (t *tab) completeCommand(step Step) bool {
	commands, nowMs := t.commands[step.conversation], t.oracle.NowMs
	index := slices.IndexFunc(commands, func(sent *command) bool { return sent.result == nil })
	if index < 0 || nowMs >= commands[index].SentAtMs+oracle.CommandTimeoutMs {
		return false
	}
	commands[index].result = &outcome.Record{ID: strconv.Itoa(int(nowMs)), Text: commandText, State: outcome.ResultObserved, AtMs: nowMs}
	return true
}

// observeResults reports all results in the agent's transcript.
func (t *tab) observeResults(Step) bool {
	observed := &event.AgentObserved{Address: createAddress(t.getVisibleID()), NowMs: t.oracle.NowMs}
	for _, sent := range t.commands[t.visible] {
		if sent.result != nil {
			observed.Records = append(observed.Records, *sent.result)
			t.oracle.RecordEvidence(&t.observed, sent.Command, outcome.ResultObserved)
		}
	}
	if len(observed.Records) > 0 {
		t.sendEvent(observed)
	}
	return len(observed.Records) > 0
}

// dropUnstoredCommands keeps the agent from completing a command that is lost with its page. No
// client could tell its result from that of the next command.
func (t *tab) dropUnstoredCommands() {
	for conversation, commands := range t.commands {
		t.commands[conversation] = slices.DeleteFunc(commands, func(sent *command) bool {
			return t.index == 0 && !slices.ContainsFunc(t.database.Records, func(stored event.Stored) bool {
				return stored.Record.Command != nil && stored.Record.Command.ID == sent.NoteID &&
					(stored.Conversation != "" || t.ids[conversation] == "")
			})
		})
		// While storage fails, the other tab still receives the command.
		if len(t.commands[conversation]) < len(commands) && t.observed.Storage.HasFailed && t.getOtherTab().page != nil {
			t.hasForgottenCommand = true
		}
	}
}
