// Package transcript owns the identity of a conversation's stored rows: a key and digests per index.
// The message objects stay with the host.
package transcript

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/turnkeep/turnkeep/state/artifact"
)

// Role is the author of a row.
type Role uint8

// The roles. Other covers system rows and rows that cannot be parsed.
const (
	Other Role = iota
	User
	Assistant
	Tool
)

// Names lists the roles in order of value.
func (Role) Names() []string { return []string{"other", "user", "assistant", "tool"} }

// Row is a stored row as it crosses the boundary. Its strings are valid during one step.
type Row struct {
	Role Role
	Text string `wire:"borrowed"`
	ID   int    `js:"rowId"`
	// MessageID, unless empty, identifies the row whatever its content.
	MessageID string `js:"id" wire:"borrowed"`
	// Stamp is the server's timestamp, in any unit that ConvertToSeconds accepts.
	Stamp float64 `js:"timestamp"`
	// Turn is a stream or turn id, if the row has one.
	Turn string `js:"turnId" wire:"borrowed"`
	// ResultOf is the id of the call that a tool row answers.
	ResultOf string `wire:"borrowed"`
	Calls    []artifact.Call
	Clipped  bool
	Failed   bool
	// Active is the server's flag on the running prompt.
	Active bool
	// ByAgent marks the prompt of a turn that the agent began.
	ByAgent bool
	// Abridged means that Text has only what the artifact index reads, and gets no digest. The host vouches that the
	// whole text is that of the loaded row at this index, if there is one, and that it was abridged too.
	Abridged bool
	// TextTail is that of artifact.Row.
	TextTail string `wire:"borrowed"`
	// HeldText is the whole text of the abridged row that is loaded at this index, for a row that is not abridged.
	HeldText string `wire:"borrowed"`
}

// steerMarker precedes each steer that Hermes Agent appends to a tool result.
const steerMarker = "[OUT-OF-BAND USER MESSAGE"

// ContainsSteer reports whether the row is a tool result to which a steer with this text was appended.
func (r *Row) ContainsSteer(text string) bool {
	if r.Role != Tool {
		return false
	}
	_, steers, _ := strings.Cut(r.Text, steerMarker)
	return strings.Contains(steers, text)
}

// resultDigestBytes is less than the length at which a server clips a tool result.
const resultDigestBytes = 1024

// maxStampSeconds is the year 5138 in seconds, and 1973 in milliseconds.
const maxStampSeconds = 1e11

// ConvertToSeconds takes a Unix time in seconds, milliseconds, microseconds or nanoseconds.
func ConvertToSeconds(stamp float64) float64 {
	for range 3 {
		if stamp >= maxStampSeconds {
			stamp /= 1000
		}
	}
	return stamp
}

// HashPrompt returns the digest of a prompt's text without the server's prefixes and suffix.
func HashPrompt(prompt string) uint64 { return xxhash.Sum64String(ExtractPromptText(prompt)) }

// HasID reports whether the row has an id of either kind.
func (r *Row) HasID() bool { return r.MessageID != "" || r.ID != 0 }

func (r *Row) hashID() uint64 {
	if r.MessageID != "" {
		return xxhash.Sum64String(r.MessageID)
	}
	return uint64(r.ID)
}

func (r *Row) hashText(text string) uint64 {
	switch r.Role {
	case User:
		return HashPrompt(text)
	case Tool:
		text = text[:min(len(text), resultDigestBytes)]
	}
	return xxhash.Sum64String(text)
}

func (r *Row) buildEntry() Entry {
	e := Entry{
		Role: r.Role, id: r.hashID(), HasMessageID: r.MessageID != "", Stamp: ConvertToSeconds(r.Stamp),
		IsClipped: r.Clipped, IsFailed: r.Failed, IsActive: r.Active, IsByAgent: r.ByAgent, HasCalls: len(r.Calls) > 0,
	}
	if !r.Abridged {
		e.TextDigest = r.hashText(r.Text)
		e.hasHeldText = r.HeldText != "" && r.hashText(r.HeldText) == e.TextDigest
	}
	switch r.Role {
	case User:
		e.IsPrompt = !isCompactionMarker(r.Text) && !strings.HasPrefix(r.Text, cutOffNoticePrefix)
	case Tool:
		e.callDigest = xxhash.Sum64String(r.ResultOf)
	}
	for i := range r.Calls {
		if id := r.Calls[i].ID; id != "" {
			e.callDigest = e.callDigest*31 + xxhash.Sum64String(id)
		}
		// A message can gain the result of a call, and keep its id.
		if e.HasMessageID && (r.Calls[i].Done || r.Calls[i].Failed) {
			e.callDigest++
		}
	}
	return e
}

// ToArtifactRow returns the fields that the artifact index reads. A diff that the user pasted is not evidence.
func (r *Row) ToArtifactRow() artifact.Row {
	if r.Role == User {
		return artifact.Row{Calls: r.Calls}
	}
	return artifact.Row{Text: r.Text, TextTail: r.TextTail, ResultOf: r.ResultOf, IsResult: r.Role == Tool, Failed: r.Failed, Calls: r.Calls}
}
