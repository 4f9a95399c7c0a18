package state

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Error is a refused event. Code is one of bad-input, spent, busy, empty and limit.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func newInputError(message string) *Error { return &Error{Code: "bad-input", Message: message} }

func newSpentError(message string) *Error { return &Error{Code: "spent", Message: message} }

func newBusyError(message string) *Error { return &Error{Code: "busy", Message: message} }

func newEmptyError(message string) *Error { return &Error{Code: "empty", Message: message} }

func newLimitError(limit int, unit string) *Error {
	return &Error{Code: "limit", Message: "the limit is " + strconv.Itoa(limit) + " " + unit}
}

func validateDraftSize(byteCount, fileCount int) *Error {
	if byteCount > draft.MaxBytes {
		return newLimitError(draft.MaxBytes, "bytes in a draft")
	}
	if fileCount > draft.MaxFiles {
		return newLimitError(draft.MaxFiles, "files in a draft")
	}
	return nil
}

func validatePage(page *event.Page) *Error {
	switch {
	case page == nil:
		return nil
	case page.Cursor != nil:
		return validateCursorPage(page)
	case page.Offset < 0:
		return newInputError("the page's offset is " + strconv.Itoa(page.Offset) + ", and cannot be negative")
	case page.From < 0 || page.From > page.Count-len(page.Rows):
		return newInputError("the slice from row " + strconv.Itoa(page.From) + " does not fit its page of " + strconv.Itoa(page.Count) + " rows")
	case page.Offset > transcript.MaxRows || page.Count > transcript.MaxRows-page.Offset || page.Total > transcript.MaxRows:
		return newLimitError(transcript.MaxRows, "rows in a conversation")
	case page.Total >= 0 && page.Offset+page.Count > page.Total:
		return newInputError("the page ends at row " + strconv.Itoa(page.Offset+page.Count) + ", past its total of " + strconv.Itoa(page.Total))
	}
	return nil
}

func validateCursorPage(page *event.Page) *Error {
	if page.From != 0 || page.Count != len(page.Rows) {
		return newInputError("a page with a cursor must come in one slice")
	}
	if page.Count > transcript.MaxRows {
		return newLimitError(transcript.MaxRows, "rows in a conversation")
	}
	for index := range page.Rows {
		if !page.Rows[index].HasID() {
			return newInputError("row " + strconv.Itoa(index) + " has no id, which a page with a cursor needs")
		}
	}
	return nil
}
