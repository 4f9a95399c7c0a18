package rewrite

import (
	"github.com/turnkeep/turnkeep/state/backoff"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

const (
	// MaxRequests bounds the requests of one operation that are refused for their revision or their key.
	MaxRequests = 4
	// MaxRetries bounds the repeats of one request, whose delays add up to about 16 seconds.
	MaxRetries = 7

	statusPreconditionFailed = 412
)

// Next is what follows a failed request.
type Next uint8

// The results of HandleFailure.
const (
	// Refused means that the server has not performed the operation.
	Refused Next = iota
	// Outdated means that the server has not performed it, because the transcript kept changing.
	Outdated
	// Lost means that the server may have performed it.
	Lost
	// VerifyAgain means that the operation is Verifying: the transcript had another revision, or the key had expired.
	VerifyAgain
	// Repeat means that the caller must set the rewrite timer, and then call EndBackoff.
	Repeat
)

// HandleFailure takes the failure of the request. isKeyed means that it had an idempotency key. delayMs is set for Repeat.
func (o *Operation) HandleFailure(failure event.Failure, isKeyed bool) (next Next, delayMs int) {
	verdict := event.AcceptFailure
	if isKeyed {
		verdict = failure.GetKeyVerdict(o.retryCount > 0)
	}
	isOutdated := o.revision != "" && failure.Status == statusPreconditionFailed
	switch {
	case verdict == event.RepeatRequest && o.retryCount < MaxRetries:
		o.retryCount++
		o.isBackingOff = true
		return Repeat, backoff.GetDelayMs(o.retryCount)
	case verdict == event.RepeatRequest, verdict == event.CheckByRead:
		return Lost, 0
	case (verdict == event.ReplaceKey || isOutdated) && o.requestCount < MaxRequests:
		o.shown.State = effect.Verifying
		return VerifyAgain, 0
	case verdict == event.AcceptFailure && isOutdated:
		return Outdated, 0
	case verdict == event.ReplaceKey, failure.IsPermanent(), failure.Unsent:
		return Refused, 0
	}
	return Lost, 0
}

// EndBackoff handles the rewrite timer, and reports whether the request must be repeated now.
func (o *Operation) EndBackoff() bool {
	wasBackingOff := o.isBackingOff
	o.isBackingOff = false
	return wasBackingOff
}
