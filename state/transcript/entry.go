package transcript

import (
	"math"
	"strconv"

	"github.com/turnkeep/turnkeep/state/ticket"
)

// Entry is all that the core keeps of a stored row.
type Entry struct {
	// Key is zero in a hole.
	Key int
	// VerifiedAt is when a read last returned the row. It is zero for a row that is shown but
	// unverified: a rewrite may have changed it, or its slice has not been applied.
	VerifiedAt ticket.Moment
	// TextDigest is zero for a row that was abridged, which a user's never is.
	TextDigest uint64
	callDigest uint64
	// Stamp is the server's timestamp in seconds, or zero.
	Stamp float64
	// endStamp, unless zero, is the stamp of the row that ends the failed turn of a prompt with no Stamp.
	endStamp float64
	// id is the digest of the row's message id, or else its numeric id, or zero.
	id   uint64
	Role Role
	// IsPrompt is set on a user row that begins a turn.
	IsPrompt, HasCalls, IsClipped, IsFailed, IsActive, IsByAgent, HasMessageID bool
	// IsClaimed is set on a prompt whose turn has been retired, so that no other turn matches it.
	IsClaimed  bool
	isReserved bool
	// hasHeldText is set on an incoming row whose text has the digest of its HeldText.
	hasHeldText bool
}

// IsVerified reports whether the row is known to be the server's.
func (e Entry) IsVerified() bool { return e.VerifiedAt != 0 }

// IsFinalReply reports whether the row can be the last of a completed turn.
func (e Entry) IsFinalReply() bool { return e.Role == Assistant && !e.HasCalls }

// GetFingerprint returns a digest of text and stamp, which distinguishes rows with the same text.
func (e Entry) GetFingerprint() string { return formatFingerprint(e.TextDigest, e.Stamp) }

// HasFingerprint compares the row with a stored fingerprint, which may be of the stamp in milliseconds.
func (e Entry) HasFingerprint(fingerprint string) bool {
	return fingerprint == e.GetFingerprint() || fingerprint == formatFingerprint(e.TextDigest, math.Round(e.Stamp*1000))
}

func formatFingerprint(textDigest uint64, stamp float64) string {
	return strconv.FormatUint(textDigest^math.Float64bits(stamp), 36)
}

func (e *Entry) isSameRow(incoming *Entry) bool {
	return e.Role == incoming.Role && e.callDigest == incoming.callDigest &&
		(e.TextDigest == incoming.TextDigest || e.TextDigest == 0 && incoming.hasHeldText || e.IsClipped || incoming.IsClipped) &&
		(e.id == incoming.id || e.id == 0 || incoming.id == 0) && !e.isRepeatedPrompt(incoming) && !e.isRepeatedError(incoming)
}

// isRevisedBy reports whether incoming is this message with other content, as when a turn continues. A prompt with other
// content has been rewritten.
func (e *Entry) isRevisedBy(incoming *Entry) bool {
	return e.HasMessageID && e.id == incoming.id && e.Role == incoming.Role && e.Role != User
}

// GetIDDigest returns a text that is equal for rows with one id.
func (e Entry) GetIDDigest() string { return strconv.FormatUint(e.id, 36) }

// isRepeatedPrompt reports whether incoming is another prompt with the same text at the same index.
// A server may restamp the running prompt when its turn ends, which is the same row unless e is unverified.
func (e *Entry) isRepeatedPrompt(incoming *Entry) bool {
	if e.HasMessageID && e.id == incoming.id {
		return false
	}
	if e.hasEndedBefore(incoming) || incoming.hasEndedBefore(e) {
		return true
	}
	return e.IsPrompt && e.Stamp != 0 && incoming.Stamp != 0 && math.Abs(e.Stamp-incoming.Stamp) >= 1 &&
		(!e.IsActive || !e.IsVerified() || incoming.IsActive || incoming.Stamp < e.Stamp)
}

// isRepeatedError reports whether incoming ends another failed turn. Such rows often have the same text.
func (e *Entry) isRepeatedError(incoming *Entry) bool {
	return e.Role == Assistant && e.IsFailed && e.Stamp != 0 && incoming.Stamp != 0 && math.Abs(e.Stamp-incoming.Stamp) >= 1
}

// hasEndedBefore reports whether e is the prompt of a failed turn that had ended when other was stamped.
// endStamp can be truncated to whole seconds.
func (e *Entry) hasEndedBefore(other *Entry) bool {
	return e.endStamp != 0 && other.Stamp >= e.endStamp+1
}

// KeySequence allocates the keys of stored and local rows. One sequence serves all conversations.
type KeySequence struct{ lastKey int }

// AllocateKey returns an unused key, which is never zero.
func (k *KeySequence) AllocateKey() int {
	k.lastKey++
	return k.lastKey
}
