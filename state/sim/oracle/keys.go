package oracle

import "slices"

// sendKey is what the oracle knows of a message's idempotency key.
type sendKey struct {
	// hasValidKey means that the proxy can give the outcome of the send, so no exemption for missing evidence covers it.
	hasValidKey bool
	// key is that of the last post, or empty.
	key string
	// isRetried means that a page has repeated the request.
	isRetried bool
	// awaitsRetry is set from a lost reply until any other outcome.
	awaitsRetry bool
}

// mustBeRetried reports whether the user may not be asked about the send.
func (s *Send) mustBeRetried() bool { return s.hasValidKey && s.awaitsRetry && !s.isStopped }

// RecordKey notes the key of a send, and whether the proxy will be able to give its outcome.
func (o *Oracle) RecordKey(send *Send, key string, isValid bool) {
	send.key, send.hasValidKey = key, isValid
}

// hasVoidKey reports whether page relies on a key that no read will list, until the response to its next retry.
func (s *Send) hasVoidKey(page *Page) bool {
	return s.key != "" && !s.hasValidKey && s.acceptedPage != page
}

// RecordKeysExpired notes that the proxy honours no key that exists.
func (o *Oracle) RecordKeysExpired() {
	for _, send := range o.sends {
		send.hasValidKey = false
	}
}

// RecordRetry notes that a page repeats the request of a send.
func (o *Oracle) RecordRetry(page *Page, conversationID string, send *Send) {
	o.getOrCreateSend(page, page.getView(conversationID).conversation, send.MessageID)
	send.page, send.hasFailed, send.isRetried = page, false, true
}

// RecordListedSend notes that a page receives a read which lists the key of a send. If the page shows that send, it is accepted.
func (o *Oracle) RecordListedSend(page *Page, conversationID string, send *Send) {
	if slices.Contains(page.getView(conversationID).sending, send) {
		o.RecordAcceptance(page, conversationID, send, send.turn)
	}
}

// checkRetries checks that a send with a valid key is not left to the user after a lost reply.
func (o *Oracle) checkRetries(v *view) {
	for index := range v.mirror.Unsent {
		if send := o.findSend(v.mirror.Unsent[index].ID); send != nil && send.mustBeRetried() {
			ReportViolation(Converges, "%v: message %s is unsent, and its key is honoured", v, send.MessageID)
		}
	}
}
