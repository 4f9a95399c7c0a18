// Package persist owns the bookkeeping of storage: the key format, which records are dirty, which files are
// referenced, and when the next flush is due. The records' content comes from the packages that own it.
package persist

import (
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/record"
)

// Kind is the first component of a key. The values are part of the stored format.
type Kind string

// The kinds of record.
const (
	// Draft has the id of the tab that wrote it. A draft under the key "draft/" is read and deleted, but never written.
	// That deletion is by prefix, so this kind has another name.
	Draft   Kind = "drafts"
	Moved   Kind = "moved"
	Message Kind = "message"
	Pause   Kind = "pause"
	Turn    Kind = "turn"
	Note    Kind = "note"
	Command Kind = "command"
	File    Kind = "file"
	Input   Kind = "input"
	// Rewrite has no record. The deletion of its key tells other tabs of a rewrite.
	Rewrite Kind = "rewrite"
	// Interaction has a record only while an ended turn waits. Its deletion always tells other tabs of an answer.
	Interaction Kind = "interaction"
)

// StaysUnderFormerID reports whether a record of this kind may remain under a conversation's former id, so that its
// deletion must cover those ids too.
func (k Kind) StaysUnderFormerID() bool { return k != Draft && k != Moved && k != Turn && k != Rewrite }

// MovedKey is the key of the record that holds a conversation's next id.
const MovedKey = string(Moved) + "/"

// RewriteKey is the key whose deletion tells other tabs of a rewrite.
const RewriteKey = string(Rewrite) + "/"

// FormatKey returns the key of a record. Every key ends with a slash, so that deleting by prefix never
// deletes another record.
func FormatKey(kind Kind, id string) string { return string(kind) + "/" + id + "/" }

// ParseKey undoes FormatKey.
func ParseKey(key string) (kind Kind, id string) {
	prefix, id, _ := strings.Cut(key, "/")
	return Kind(prefix), strings.TrimSuffix(id, "/")
}

// FormatChunkKey returns a key under that of the chunk's turn. Keys sort by cursor, and two tabs on one
// stream never write different chunks under one key.
func FormatChunkKey(chunk *record.Chunk, ordinal int) string {
	return FormatKey(Turn, chunk.Stream) + padNumber(chunk.To) + "-" + padNumber(ordinal) + "-" + strconv.Itoa(chunk.From) + "/"
}

func padNumber(n int) string {
	const zeros = "0000000000"
	digits := strconv.Itoa(n)
	return zeros[min(len(digits), len(zeros)):] + digits
}

// ListMovablePrefixes returns the prefixes of the records that move to a conversation's next id as a whole. Other
// records move one by one, because a tab may not have received all of them. Messages do not move.
func ListMovablePrefixes() []string { return []string{"turn/"} }
