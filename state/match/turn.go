// Package match decides which stored rows are the copy of which live turn.
//
// It owns no state: every function is pure, and reads a Turn value and the transcript's Rows.
package match

import (
	"cmp"
	"math"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// NoIndex is the prompt index of a turn that is matched to no stored row.
const NoIndex = -1

// stampToleranceSeconds is how far two copies of one stamp can differ when one is stored in whole milliseconds.
const stampToleranceSeconds = 0.000999

// Turn is the evidence about one live turn.
type Turn struct {
	record.Turn
	// ReportedPrompt is the prompt as the server reported it, with secrets masked.
	ReportedPrompt string
	// LastStamp is the latest server timestamp that was known when the turn was sent.
	LastStamp float64
	// PromptKey is zero for a turn known only from its stream.
	PromptKey int
	// PromptIndex is the current match, or NoIndex.
	PromptIndex int
	// ReportedAt is when a read last reported the turn as running, and ReportedTotal that read's row count.
	ReportedAt    ticket.Moment
	ReportedTotal int
	// BeganAt is when the turn was known to have started.
	BeganAt, EndedAt ticket.Moment
	// AnswerTexts holds the text segments. It is needed only for an ended turn that has no prompt, has a PromptID, WasAbsent or IsCutShort.
	AnswerTexts []string
	// HasAnswer means that the turn has a segment or an error to show.
	HasAnswer bool
	// IsExcluded means that no stored row can be the turn's prompt: its send has not left the page, or no read lists its key.
	IsExcluded bool
	// IsUnanswered means that the turn's send is still in custody, so its match is tentative.
	IsUnanswered bool
	// LacksStatus means that no read has said which turn is running.
	LacksStatus bool
	// WasAbsent means that a read since the turn's end did not contain it.
	WasAbsent bool
}

// IsCutShort reports whether the turn was stopped or has failed, after which a server may store nothing of it.
func (t *Turn) IsCutShort() bool { return t.Ending == record.Stopped || t.Ending == record.Failed }

func (t *Turn) isRunning() bool { return t.Stream != "" && t.Ending == record.NotEnded }

// IsStoredBefore reports whether row is older than stamp. It allows for a server that stores whole seconds.
func IsStoredBefore(row transcript.Entry, stamp float64) bool {
	return row.Stamp != 0 && row.Stamp < stamp-stampToleranceSeconds && row.Stamp != math.Floor(stamp)
}

func (t *Turn) hasStampOf(row transcript.Entry) bool {
	return t.StartedAt != 0 && math.Abs(row.Stamp-t.StartedAt) <= stampToleranceSeconds
}

// hasTextOf compares the turn's prompt with a row by digest, and by storedText, which may be masked or empty.
func (t *Turn) hasTextOf(row transcript.Entry, storedText string) bool {
	return t.hasPromptVariant(func(own string) bool { return transcript.HashPrompt(own) == row.TextDigest }) || t.hasText(storedText)
}

func (t *Turn) hasText(storedText string) bool {
	storedText = transcript.ExtractPromptText(storedText)
	return t.hasPromptVariant(func(own string) bool { return transcript.IsSameText(storedText, transcript.ExtractPromptText(own)) })
}

// hasOtherFiles distinguishes a send that has no stamp yet from a prompt with its text but not its files.
func (t *Turn) hasOtherFiles(storedText string) bool {
	suffix := transcript.GetAttachmentSuffix(t.WireText)
	return t.StartedAt == 0 && suffix != "" && !transcript.IsSameText(transcript.GetAttachmentSuffix(storedText), suffix)
}

func (t *Turn) hasPromptVariant(matches func(string) bool) bool {
	for _, own := range [...]string{cmp.Or(t.WireText, t.Prompt), t.ReportedPrompt} {
		if own != "" && matches(own) {
			return true
		}
	}
	return false
}
