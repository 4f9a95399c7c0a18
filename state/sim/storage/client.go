package storage

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
)

// Write is one write of a transaction.
type Write struct {
	event.Stored
	// ExpectedRevision, unless empty, is the revision that the stored record must have.
	ExpectedRevision string
	// IsClaim asks for an event.Claimed.
	IsClaim bool
}

// Transaction is the writes of one machine step.
type Transaction struct {
	Writes []Write
	// OnCommit, unless nil, runs after this and every earlier transaction.
	OnCommit func()
}

// Client is one page's pending storage work.
type Client struct {
	IsFlushDue bool
	// HasFailed makes IndexedDB fail until the page reloads.
	HasFailed    bool
	Transactions []Transaction
	// Inbox has the broadcasts and lock releases that the page has not received yet.
	Inbox []event.Event

	privateKeys []string
}

// HasPendingWrites reports whether the page has a change that the database lacks.
func (c *Client) HasPendingWrites() bool { return c.IsFlushDue || len(c.Transactions) > 0 }

// ListInboxRecords returns the records that have been broadcast to the page and not received yet.
func (c *Client) ListInboxRecords() (records []event.Stored) {
	for _, pending := range c.Inbox {
		if restore, isRestore := pending.(*event.Restore); isRestore {
			records = append(records, restore.Records...)
		}
	}
	return records
}

// Result is the outcome of a transaction.
type Result struct {
	// Written is broadcast to the other tab.
	Written []event.Stored
	// Rejected has the writes whose ExpectedRevision did not match.
	Rejected []Write
	// Replies are the events for the page that wrote.
	Replies []event.Event
}

// CommitWrites runs one transaction. While the database fails, the bridge still broadcasts every write,
// and keeps those of a message that was stored before in localStorage. All other writes are lost.
func (c *Client) CommitWrites(database *Database, writes []Write) (result Result) {
	var current []event.Stored
	for _, write := range writes {
		isGranted, isPrivate := true, c.isPrivateMessage(write)
		if write.ExpectedRevision != "" && !isPrivate {
			stored := database.GetRecord(write.Conversation, write.Key)
			if isGranted = IsAccepted(stored, write.Record, write.ExpectedRevision); !isGranted {
				result.Rejected = append(result.Rejected, write)
				if stored == nil || stored.Draft == nil {
					current = append(current, event.Stored{Conversation: write.Conversation, Key: write.Key, Record: stored})
				}
			}
		}
		if write.IsClaim {
			claimed := &event.ClaimResolved{Address: event.Address{Conversation: write.Conversation}, Key: write.Key, Granted: isGranted}
			result.Replies = append(result.Replies, claimed)
		}
		if isGranted && !isPrivate {
			result.Written = append(result.Written, write.Stored)
			if !c.HasFailed || write.Key == "" || strings.HasPrefix(write.Key, "message/") {
				database.PutRecord(write.Stored)
			}
		}
	}
	if len(current) > 0 {
		result.Replies = append(result.Replies, &event.Restore{Records: current, Live: true})
	}
	return result
}

// isPrivateMessage reports whether a write is of a message that was created after the failure.
func (c *Client) isPrivateMessage(write Write) bool {
	if !c.HasFailed || write.Record == nil || write.Record.Message == nil {
		return false
	}
	if write.ExpectedRevision == "" {
		c.privateKeys = append(c.privateKeys, write.Key)
	}
	return slices.Contains(c.privateKeys, write.Key)
}

// IsAccepted reports whether a conditional write of next may replace stored. Either is nil for no record.
func IsAccepted(stored, next *record.Record, expectedRevision string) bool {
	return getRevision(stored) == expectedRevision || stored == nil && next == nil
}

// getRevision returns the revision of a message, a pause record or a draft, or else the empty string.
func getRevision(stored *record.Record) string {
	switch {
	case stored == nil:
	case stored.Message != nil:
		return stored.Message.Revision
	case stored.Pause != nil:
		return stored.Pause.Revision
	case stored.Draft != nil:
		return stored.Draft.Revision
	}
	return ""
}
