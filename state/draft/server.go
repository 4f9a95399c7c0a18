package draft

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/turnkeep/turnkeep/state/backoff"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// The limits at which Hermes WebUI truncates a draft.
const (
	serverMaxCodePoints = 50_000
	serverMaxFiles      = 50
)

const (
	// DebounceMs is the pause in typing after which the draft is written to the server.
	DebounceMs = 400
	// maxEchoes is how many of the server's earlier drafts are recognised.
	maxEchoes = 64
	// maxFailures bounds the writes of one content, until the host goes online again.
	maxFailures = 5
	// lateWriteMs is how long an unanswered write is assumed to be able to reach the server.
	lateWriteMs = 3_600_000
)

// serverCopy is what reads have shown of the server's draft.
type serverCopy uint8

const (
	// copyUnread allows no write, which could destroy a draft that nobody has seen.
	copyUnread serverCopy = iota
	copyRead
	// copyEmpty means that the latest read since the last change showed no draft.
	copyEmpty
)

// server is what is known of the server's copy, which has no revision of its own.
type server struct {
	serverCopy serverCopy
	// echoes holds the digests of drafts that the server is known to have held.
	echoes []string
	// sentText is the last text sent, or cleared by another tab. Any prefix of it, or of a draft
	// that was merged into it, may have been saved while it was typed.
	sentText string
	// minReadBeganAt excludes reads that are older than one already applied, or whose echo may be forgotten.
	minReadBeganAt ticket.Moment
	// acknowledgedAt is when the last write ended.
	acknowledgedAt ticket.Moment
	failureCount   int
	// keepUntilMs is the time until which a write that failed, or that another page made, may reach the server.
	keepUntilMs float64
	// deferred is a foreign draft that was read during custody.
	deferred *foreignDraft
	returned *returnedSend
	// isUnsyncedElsewhere means that another tab has yet to write this content.
	isUnsyncedElsewhere bool
	// awaitsStorage means that storage has yet to confirm a write that must precede the next one to the server.
	awaitsStorage bool
	// hasUnconfirmedEdit means that no such confirmation has been asked for since the last edit.
	hasUnconfirmedEdit bool
	// isAdopted means that the content came from the server, and isClearedHere that this tab emptied it.
	isAdopted, isClearedHere bool
}

type foreignDraft struct {
	content record.Content
	beganAt ticket.Moment
}

type returnedSend struct {
	content    record.Content
	version    int
	returnedAt ticket.Moment
}

// HashText returns a short digest of text.
func HashText(text string) string { return strconv.FormatUint(xxhash.Sum64String(text), 36) }

// computeEcho returns the digest of content as the server would return it.
func computeEcho(content record.Content) string {
	text, codePointCount := content.Text, 0
	for i := 0; i < len(text) && len(text) > serverMaxCodePoints; i++ {
		if text[i]&0xC0 != 0x80 {
			if codePointCount++; codePointCount > serverMaxCodePoints {
				text = text[:i]
			}
		}
	}
	sum := xxhash.Sum64String(text)
	// The server holds no bytes, so its files add nothing that could be sent. They only distinguish
	// drafts that have no text.
	if text == "" {
		for _, file := range content.Files[:min(len(content.Files), serverMaxFiles)] {
			sum = sum*31 + xxhash.Sum64String(file.Name) + uint64(file.Size)
		}
	}
	return strconv.FormatUint(sum, 36)
}

func (d *Draft) rememberContent(content record.Content) {
	if !content.IsEmpty() {
		d.rememberEcho(computeEcho(content))
	}
}

func (d *Draft) rememberEcho(digest string) {
	if slices.Contains(d.echoes, digest) {
		return
	}
	if len(d.echoes) == maxEchoes {
		d.echoes = slices.Delete(d.echoes, 0, 1)
		d.minReadBeganAt = max(d.minReadBeganAt, d.acknowledgedAt)
	}
	d.echoes, d.isRecordDirty = append(d.echoes, digest), true
}

// Disposition is what ApplyServerDraft did with the server's draft.
type Disposition uint8

// The dispositions.
const (
	// Ignored means that it is an echo of this draft, or from an outdated read.
	Ignored Disposition = iota
	// Deferred means that it waits for AdoptDeferred.
	Deferred
	// Adopted means that it is now shown.
	Adopted
)

// Displaced is the user's input that an adopted draft has replaced. The caller must keep it as unsent items.
type Displaced struct {
	Text string
	// Send is a returned send that turned out to be older than the server's draft, or nil.
	Send *record.Content
}

// ApplyServerDraft takes the server's draft from a read that began at beganAt. hasCustody means that a send
// is under way, and hasStorage that tabs share revisions.
func (d *Draft) ApplyServerDraft(remote record.Content, beganAt ticket.Moment, hasCustody, hasStorage bool) (Disposition, Displaced) {
	var displaced Displaced
	returned := d.returned
	if returned != nil && beganAt >= returned.returnedAt {
		d.returned = nil
	}
	if !d.checkForeign(remote, beganAt) {
		return Ignored, displaced
	}
	// Its digest is not an echo yet, so that only a tab which has shown it or written it lists it.
	if hasCustody {
		d.deferred = &foreignDraft{content: remote, beganAt: beganAt}
		return Deferred, displaced
	}
	if returned != nil && returned.version == d.version {
		displaced.Send = &returned.content
		d.replaceContent(record.Content{})
	}
	// Content that no other tab has seen is merged, as unsynced content is.
	if hasStorage && d.hasUnstoredChange() && !d.isAdopted {
		d.state.applyTrigger(changed)
	}
	displaced.Text, d.returned = d.adoptContent(remote, beganAt), nil
	return Adopted, displaced
}

// AdoptDeferred shows the foreign draft that was read during custody, if any. It returns the displaced text.
func (d *Draft) AdoptDeferred() (displacedText string) {
	if d.deferred != nil {
		displacedText = d.adoptContent(d.deferred.content, d.deferred.beganAt)
		d.version++
		d.deferred = nil
	}
	return displacedText
}

// dropDeferredIn forgets the deferred draft if a paragraph of text begins with it.
func (d *Draft) dropDeferredIn(text string) {
	if d.deferred == nil || d.deferred.content.Text == "" {
		return
	}
	deferred := "\n\n" + d.deferred.content.Text
	if _, rest, isFound := strings.Cut("\n\n"+text, deferred); isFound && isContinuation(deferred+rest, deferred) {
		d.dropDeferred()
	}
}

// dropDeferred makes the deferred draft an echo.
func (d *Draft) dropDeferred() {
	d.rememberContent(d.deferred.content)
	d.deferred = nil
}

// checkForeign records a read of remote, and reports whether another device wrote it.
// An empty draft counts only if it follows a foreign one, because it may be this tab's own clear.
func (d *Draft) checkForeign(remote record.Content, beganAt ticket.Moment) bool {
	d.serverCopy = max(d.serverCopy, copyRead)
	if beganAt < d.minReadBeganAt {
		return false
	}
	d.minReadBeganAt, d.serverCopy = beganAt, copyRead
	if remote.IsEmpty() {
		d.serverCopy = copyEmpty
		return (d.deferred != nil || d.isAdopted && !d.content.IsEmpty()) && beganAt > d.acknowledgedAt && !d.state.isSaving()
	}
	echo := computeEcho(remote)
	if slices.Contains(d.echoes, echo) ||
		remote.Text != "" && (strings.HasPrefix(d.sentText, remote.Text) || strings.Contains(d.sentText, "\n\n"+remote.Text)) {
		return false
	}
	if echo == computeEcho(d.content) {
		d.rememberEcho(echo)
		return false
	}
	return true
}

// adoptContent shows a foreign draft. Text that its writer cannot have seen is merged with it, and so are
// local files. It returns any other text of the user's that remote does not contain.
func (d *Draft) adoptContent(remote record.Content, beganAt ticket.Moment) (displacedText string) {
	d.rememberContent(remote)
	isOverwritten := d.state.isSaving() || beganAt < d.acknowledgedAt
	isConcurrent := d.state.hasChange() || d.isUnsyncedElsewhere || isOverwritten
	own := d.GetSendable()
	hasOwnText := !d.isAdopted && own.Text != "" &&
		(containsContent(remote, record.Content{Text: own.Text}) || !isConcurrent && isContinuation(remote.Text, own.Text))
	if !isConcurrent && len(own.Text) <= serverMaxCodePoints {
		if !d.isAdopted && !hasOwnText {
			// If the user restores this text, it is new input, and no merge may cut it as the common text.
			displacedText, d.textDigests = own.Text, nil
		}
		own.Text = ""
	}
	d.setContent(MergeContent(own, remote))
	d.isAdopted = own.IsEmpty() && !hasOwnText
	// The server has the rest already, unless a write of this tab's may overwrite it.
	d.state.setChanged(isOverwritten || d.content.Text != remote.Text || isConcurrent && len(own.Files) > 0)
	return displacedText
}

// BeginSave reports whether to write Content to the server now. EndSave must follow before the next write.
func (d *Draft) BeginSave() bool {
	// A write could destroy a foreign draft that is unread or deferred, or the only copy of a send that survives a crash.
	if d.awaitsStorage || d.serverCopy == copyUnread || d.returned != nil || d.deferred != nil || !d.state.applyTrigger(saveBegan) {
		return false
	}
	d.rememberContent(d.content)
	return true
}

// RequireStored makes a write of edited content that is due wait for ConfirmStored. If that content reached only the
// server, another tab would take it for another device's, and would not keep it once it is replaced there.
func (d *Draft) RequireStored() {
	if d.hasUnconfirmedEdit && d.state == Dirty {
		d.hasUnconfirmedEdit, d.awaitsStorage, d.isRecordDirty = false, true, true
	}
}

// AwaitsStorage reports whether server writes wait for ConfirmStored.
func (d *Draft) AwaitsStorage() bool { return d.awaitsStorage }

// ConfirmStored records that storage has run the write that followed ClearForSend or RequireStored.
func (d *Draft) ConfirmStored() { d.awaitsStorage = false }

// EndSave takes the result of a write. It returns the delay of the draft timer, or zero if no retry follows.
func (d *Draft) EndSave(isSaved bool, now ticket.Moment, nowMs float64) (delayMs int) {
	if !isSaved || d.isUnsyncedElsewhere {
		d.keepUntilMs = nowMs + lateWriteMs
	}
	d.acknowledgedAt, d.isRecordDirty = now, true
	if isSaved {
		d.state.applyTrigger(saveSucceeded)
		d.isUnsyncedElsewhere, d.failureCount = false, 0
		return 0
	}
	d.state.applyTrigger(saveFailed)
	if d.failureCount++; d.failureCount >= maxFailures {
		return 0
	}
	return backoff.GetDelayMs(d.failureCount)
}

// EndDelay handles the draft timer, or makes waiting for it unnecessary.
func (d *Draft) EndDelay() { d.state.applyTrigger(timerEnded) }

// HandleOnline ends a debounce, but no back-off: a host may report offline and online around each failure.
// It returns the delay of the draft timer if the retries were exhausted, or else zero.
func (d *Draft) HandleOnline() (delayMs int) {
	if d.failureCount >= maxFailures {
		return backoff.MaxDelayMs
	}
	if d.failureCount == 0 {
		d.EndDelay()
	}
	return 0
}

// HandleRename records that the server keeps the draft under a new id, which no write has reached.
func (d *Draft) HandleRename() {
	if d.state.isSaving() || !d.content.IsEmpty() && !d.isAdopted {
		d.state.applyTrigger(changed)
	}
	d.EndDelay()
}

// IsSaving reports whether a write to the server is in flight.
func (d *Draft) IsSaving() bool { return d.state.isSaving() }
