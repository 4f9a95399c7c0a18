package oracle

import (
	"fmt"
	"slices"
)

// Exemption is a known case in which an invariant does not hold. docs/guarantees.md describes each.
type Exemption uint8

// The exemptions.
const (
	SendBesideStoredCopy Exemption = iota
	SendShownAsOtherTurn
	SendLostToOtherTurn
	DeliveredSendKeptUnsent
	StopAppliedToOtherTurn
	UnstoredTurnShownAsNext
	RewrittenTurnShownTwice
	RewrittenTurnOutOfOrder
	RewrittenTurnHidden
	UnstoredTurnDroppedByRewrite
	RewriteOfUnseenTurn
	RemovedTurnKeptLocal
	RemovedArtifactListed
	SentTextInConcurrentDraft

	LocalRowAboveWindow
	OffscreenTurnDropped
	MessageClaimedFirst

	UnwrittenInputLost
	UnwrittenChangeReverted
	InputLostWithoutStorage
	TabsDifferWithoutStorage

	ExemptionCount
)

var exemptionNames = [ExemptionCount]string{
	SendBesideStoredCopy:         "send-beside-stored-copy",
	SendShownAsOtherTurn:         "send-shown-as-other-turn",
	SendLostToOtherTurn:          "send-lost-to-other-turn",
	DeliveredSendKeptUnsent:      "delivered-send-kept-unsent",
	StopAppliedToOtherTurn:       "stop-applied-to-other-turn",
	UnstoredTurnShownAsNext:      "unstored-turn-shown-as-next",
	RewrittenTurnShownTwice:      "rewritten-turn-shown-twice",
	RewrittenTurnOutOfOrder:      "rewritten-turn-out-of-order",
	RewrittenTurnHidden:          "rewritten-turn-hidden",
	UnstoredTurnDroppedByRewrite: "unstored-turn-dropped-by-rewrite",
	RewriteOfUnseenTurn:          "rewrite-of-unseen-turn",
	RemovedTurnKeptLocal:         "removed-turn-kept-local",
	RemovedArtifactListed:        "removed-artifact-listed",
	SentTextInConcurrentDraft:    "sent-text-in-concurrent-draft",
	LocalRowAboveWindow:          "local-row-above-window",
	OffscreenTurnDropped:         "offscreen-turn-dropped",
	MessageClaimedFirst:          "message-claimed-first",
	UnwrittenInputLost:           "unwritten-input-lost",
	UnwrittenChangeReverted:      "unwritten-change-reverted",
	InputLostWithoutStorage:      "input-lost-without-storage",
	TabsDifferWithoutStorage:     "tabs-differ-without-storage",
}

func (e Exemption) String() string { return exemptionNames[e] }

// ExemptionSet is a bit set of exemptions.
type ExemptionSet uint64

// Contains reports whether an exemption is in the set.
func (s ExemptionSet) Contains(exemption Exemption) bool { return s&(1<<exemption) != 0 }

// ParseExemptions returns the set of the exemptions with these names.
func ParseExemptions(names ...string) (set ExemptionSet, err error) {
	for _, name := range names {
		index := slices.Index(exemptionNames[:], name)
		if index < 0 {
			return 0, fmt.Errorf("unknown exemption %q", name)
		}
		set |= 1 << index
	}
	return set, nil
}

// applyExemption reports whether an exemption covers a failed check, and records its use. Call it
// only once the check has failed, so that Used has no exemption that was not needed.
func (o *Oracle) applyExemption(exemption Exemption, condition bool) bool {
	if !condition || o.denied.Contains(exemption) {
		return false
	}
	o.Used |= 1 << exemption
	return true
}
