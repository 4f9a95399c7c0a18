package state

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// tab is what all conversations share. It gives a conversation no way to change another.
type tab struct {
	host      event.Configure
	fileTools artifact.ToolSet
	isOffline bool
	now       ticket.Moment
	// nowMs is the host's clock at the last event that carried it.
	nowMs   float64
	keys    transcript.KeySequence
	lastID  int
	tickets ticket.Book
	flushes persist.Scheduler
	// pendingWrites begin the next flush.
	pendingWrites []*effect.Store
	peers         peers
	log           decisionLog
	effects       []effect.Effect
}

// peers is all that a conversation may know of the others.
type peers interface {
	// countHiddenLinks returns the open streams of the conversations that are off screen, other than except.
	countHiddenLinks(except *conversation) int
	// hasUnloadedTurns reports whether any conversation has no rows, and a turn or a posted message.
	hasUnloadedTurns() bool
	// isFileMoved reports whether this step has given the file to a conversation other than except.
	isFileMoved(fileID string, except *conversation) bool
}

// emitEffect is not inlined, nor are the other helpers that most steps call: their copies add 10 KB to the download.
//
//go:noinline
func (t *tab) emitEffect(e effect.Effect) { t.effects = append(t.effects, e) }

// generateID returns an id that is unique among all tabs.
func (t *tab) generateID() string {
	t.lastID++
	return t.host.Tab + "." + strconv.Itoa(t.lastID)
}

func (t *tab) getDraftKey() string { return persist.FormatKey(persist.Draft, t.host.Tab) }

func (t *tab) scheduleFlush() {
	if delayMs, isDue := t.flushes.TakeTimer(); isDue {
		t.emitEffect(&effect.SetTimer{Timer: event.FlushTimer, AfterMs: delayMs})
	}
}

func (t *tab) eraseRecords(conversationID string) {
	if t.host.Stores {
		t.flushes.EraseConversation(conversationID)
	}
}
