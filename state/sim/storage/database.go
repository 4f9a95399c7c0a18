// Package storage models what the tabs of one browser share: IndexedDB and a broadcast channel.
package storage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
)

// Database is the browser's object store.
type Database struct {
	// Records is sorted by conversation id, then key.
	Records []event.Stored
}

func (d *Database) findIndex(conversationID, key string) (int, bool) {
	return slices.BinarySearchFunc(d.Records, key, func(stored event.Stored, key string) int {
		return cmp.Or(cmp.Compare(stored.Conversation, conversationID), cmp.Compare(stored.Key, key))
	})
}

// GetRecord returns the record under a key, or nil.
func (d *Database) GetRecord(conversationID, key string) *record.Record {
	if index, isFound := d.findIndex(conversationID, key); isFound {
		return d.Records[index].Record
	}
	return nil
}

// PutRecord writes a record. A nil Record deletes every key that begins with stored.Key.
func (d *Database) PutRecord(stored event.Stored) {
	switch index, isFound := d.findIndex(stored.Conversation, stored.Key); {
	case stored.Record == nil:
		d.Records = slices.DeleteFunc(d.Records, func(other event.Stored) bool {
			return other.Conversation == stored.Conversation && strings.HasPrefix(other.Key, stored.Key)
		})
	case isFound:
		d.Records[index] = stored
	default:
		d.Records = slices.Insert(d.Records, index, stored)
	}
}

// FindMessage returns the stored message with an id, or nil.
func (d *Database) FindMessage(messageID string) *record.Message {
	for _, stored := range d.Records {
		if message := stored.Record.Message; message != nil && message.ID == messageID {
			return message
		}
	}
	return nil
}

// FindInput returns the input that records hold. A file counts only if they also hold its bytes.
func FindInput(records []event.Stored) (found input.Set) {
	var referencedFiles, storedFiles input.Set
	for _, stored := range records {
		var content record.Content
		switch value := stored.Record; {
		case value == nil:
		case value.Draft != nil:
			content = value.Draft.Content
		case value.Message != nil:
			content = value.Message.Content
		case value.Input != nil:
			content.Text = value.Input.Text
		case value.Note != nil && value.Note.Outcome == outcome.Accepted:
			content.Text = value.Note.Steer
		case value.File != nil:
			storedFiles |= input.FindInText(value.File.ID)
		}
		found |= input.FindInText(content.Text)
		referencedFiles |= input.FindInFiles(content.Files)
	}
	return found | referencedFiles&storedFiles
}
