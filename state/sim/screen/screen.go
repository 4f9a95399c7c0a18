// Package screen is the Go equivalent of the page's mirror: it applies the machine's view effects, and
// lists what the user sees. It has no rules.
package screen

import (
	"fmt"
	"maps"
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Screen holds every conversation of one tab. Its zero value is empty.
type Screen struct {
	// Conversations is in the order of first use.
	Conversations []*Conversation
}

// Input is the host's own data for one step, to which effects refer.
type Input struct {
	// Page is every row of the page being committed, not just the event's slice.
	Page []transcript.Row
	// Handles, unless nil, identifies the host's object for each row of Page.
	Handles []int
	// Text is the token being pushed, or the text of an edit.
	Text string
	// Conversation is the one that a token belongs to.
	Conversation string
}

// GetInput returns the input of an event. For a page that comes in slices, set Page to all of it.
func GetInput(e event.Event) Input {
	switch e := e.(type) {
	case *event.Commit:
		if e.Page != nil {
			return Input{Page: e.Page.Rows}
		}
	case *event.Stream:
		return Input{Text: e.Text, Conversation: e.Conversation}
	case *event.Edit:
		return Input{Text: e.Text}
	}
	return Input{}
}

// Conversation is the mirror of one conversation.
type Conversation struct {
	ID string
	effect.Frame
	Draft         record.Content
	Queue, Unsent []record.Message
	Interactions  []effect.Interaction
	Inputs        []effect.Input
	// ChangeCount counts the effects that changed the rows or the frame.
	ChangeCount int
	// EvictionCount counts how often the stored rows were dropped.
	EvictionCount int

	stored    []storedRow
	layout    []effect.Row
	local     map[int]*localRow
	artifacts map[string]artifact.Item
}

type storedRow struct {
	key, handle int
	row         *transcript.Row
}

type localRow struct {
	content  effect.Content
	segments []record.Segment
}

// Conversation returns a conversation's mirror, which is empty if no effect has named it.
func (s *Screen) Conversation(id string) *Conversation {
	for _, c := range s.Conversations {
		if c.ID == id {
			return c
		}
	}
	c := &Conversation{ID: id}
	s.Conversations = append(s.Conversations, c)
	return c
}

// IDs lists the ids of all conversations, sorted.
func (s *Screen) IDs() (ids []string) {
	for _, c := range s.Conversations {
		ids = append(ids, c.ID)
	}
	slices.Sort(ids)
	return ids
}

// ApplyEffects takes the effects of one step, and ignores those that are not about the view. It panics on
// an effect that the page could not apply.
func (s *Screen) ApplyEffects(in Input, effects []effect.Effect) {
	for _, e := range effects {
		switch e := e.(type) {
		case *effect.TokenAppended:
			s.markChanged(in.Conversation).appendToken(e, in.Text)
		case *effect.PutRows:
			s.markChanged(e.Conversation).putRows(e, in)
		case *effect.ShiftRows:
			c := s.markChanged(e.Conversation)
			c.stored = append(make([]storedRow, max(e.Count, 0)), c.stored[min(max(-e.Count, 0), len(c.stored)):]...)
		case *effect.Rekey:
			s.markChanged(e.Conversation).stored[e.Index].key = e.Key
		case *effect.Content:
			s.markChanged(e.Conversation).getOrCreateLocalRow(e.Key).content = *e
		case *effect.Segments:
			s.markChanged(e.Conversation).getOrCreateLocalRow(e.Key).setSegments(e)
		case *effect.Layout:
			s.markChanged(e.Conversation).setLayout(e)
		case *effect.Draft:
			c := s.Conversation(e.Conversation)
			if c.Draft = (record.Content{Text: e.Text, Files: applySplice(c.Draft.Files, e.KeptFiles, e.Files)}); e.Typed {
				c.Draft.Text = in.Text
			}
		case *effect.Outbox:
			c := s.Conversation(e.Conversation)
			c.Queue, c.Unsent = applySplice(c.Queue, e.KeptQueue, e.Queue), applySplice(c.Unsent, e.KeptUnsent, e.Unsent)
		case *effect.Interactions:
			s.Conversation(e.Conversation).Interactions = slices.Clone(e.Items)
		case *effect.Inputs:
			s.Conversation(e.Conversation).Inputs = e.Items
		case *effect.Artifacts:
			s.Conversation(e.Conversation).updateArtifacts(e)
		case *effect.Renamed:
			s.renameConversation(e)
		case *effect.Evicted:
			s.evictConversation(e)
		}
	}
}

// applySplice takes no more of list than it has, as the page does.
func applySplice[T any](list []T, kept effect.Splice, items []T) []T {
	return slices.Concat(list[:min(kept.Head, len(list))], items, list[max(len(list)-kept.Tail, 0):])
}

func (s *Screen) markChanged(id string) *Conversation {
	c := s.Conversation(id)
	c.ChangeCount++
	return c
}

func (s *Screen) removeConversation(id string) {
	s.Conversations = slices.DeleteFunc(s.Conversations, func(c *Conversation) bool { return c.ID == id })
}

func (s *Screen) renameConversation(e *effect.Renamed) {
	if e.Merged {
		s.removeConversation(e.Conversation)
		return
	}
	s.removeConversation(e.To)
	s.markChanged(e.Conversation).ID = e.To
}

func (s *Screen) evictConversation(e *effect.Evicted) {
	if e.Forgotten {
		s.removeConversation(e.Conversation)
		return
	}
	c := s.markChanged(e.Conversation)
	c.stored, c.artifacts = nil, nil
	c.EvictionCount++
}

func (c *Conversation) getOrCreateLocalRow(key int) *localRow {
	row := c.local[key]
	if row == nil {
		if c.local == nil {
			c.local = map[int]*localRow{}
		}
		row = &localRow{}
		c.local[key] = row
	}
	return row
}

func (c *Conversation) appendToken(e *effect.TokenAppended, text string) {
	row := c.local[e.Key]
	if row == nil || len(row.segments) <= e.Index {
		panic(fmt.Sprintf("screen: token for row %d, which has no segment %d", e.Key, e.Index))
	}
	row.segments = slices.Clone(row.segments)
	row.segments[e.Index].Text += text
}

func (r *localRow) setSegments(e *effect.Segments) {
	if e.From > len(r.segments) {
		panic(fmt.Sprintf("screen: segment %d of row %d leaves a hole", e.From, e.Key))
	}
	segments := make([]record.Segment, e.Count)
	copy(segments, r.segments)
	copy(segments[e.From:], e.Segments)
	r.segments = segments
}

func (c *Conversation) putRows(e *effect.PutRows, in Input) {
	if missing := e.Index + e.Count - len(c.stored); missing > 0 {
		c.stored = append(c.stored, make([]storedRow, missing)...)
	}
	for i := range e.Count {
		pageIndex := e.PageIndex + i
		c.stored[e.Index+i] = storedRow{key: e.Key + i, row: &in.Page[pageIndex]}
		if in.Handles != nil {
			c.stored[e.Index+i].handle = in.Handles[pageIndex]
		}
	}
}

func (c *Conversation) setLayout(e *effect.Layout) {
	maps.DeleteFunc(c.local, func(key int, _ *localRow) bool {
		return key != e.Live && !slices.ContainsFunc(e.Rows, func(row effect.Row) bool { return row.Key == key })
	})
	c.Frame, c.layout = e.Frame, e.Rows
	c.stored = c.stored[:min(len(c.stored), e.Total)]
}

func (c *Conversation) updateArtifacts(e *effect.Artifacts) {
	if c.artifacts == nil {
		c.artifacts = map[string]artifact.Item{}
	}
	for _, path := range e.Removed {
		delete(c.artifacts, path)
	}
	for _, item := range e.Changed {
		c.artifacts[item.Path] = item
	}
}
