package persist

import (
	"math"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// SanitizeMessage returns a stored message, which may be damaged, with its numbers in range.
func SanitizeMessage(stored record.Message) record.Message {
	stored.MinIndex, stored.Order = clampIndex(stored.MinIndex), clampOrder(stored.Order)
	stored.LastStamp = transcript.ConvertToSeconds(stored.LastStamp)
	return stored
}

// SanitizeTurn is SanitizeMessage for a turn.
func SanitizeTurn(stored record.Turn) record.Turn {
	stored.MinIndex = clampIndex(stored.MinIndex)
	return stored
}

// SanitizeNote is SanitizeMessage for a note.
func SanitizeNote(stored record.Note) record.Note {
	stored.Order, stored.Before = clampOrder(stored.Order), min(stored.Before, transcript.MaxRows)
	stored.AnchorIndex = clampOrder(stored.AnchorIndex)
	return stored
}

func clampIndex(index int) int { return min(max(index, 0), transcript.MaxRows) }

// clampOrder leaves room to increment and decrement order without overflow.
func clampOrder(order int) int { return min(max(order, math.MinInt32), math.MaxInt32) }
