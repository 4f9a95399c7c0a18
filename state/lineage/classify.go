package lineage

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// ClassifyRequest asks which raw sessions are one conversation. Include archived and hidden
// sessions: they still link a chain. Where an id repeats, children belong to its first row.
type ClassifyRequest struct {
	Sessions []Session
}

// ClassifyResult has every session in exactly one conversation, in the order of their roots.
type ClassifyResult struct {
	Conversations []Conversation
}

// Conversation is a session and all that continue it.
type Conversation struct {
	Root int
	// Tip is the segment to open: the one most recently active among those with messages.
	Tip int
	// Segments has each segment after the one it continues. A resumed segment has several continuations.
	Segments []int
	// Path runs from Root to Tip. These segments make the transcript.
	Path   []int
	Title  string
	Source string
	// Parent is set when Root is the child of a listed session that it does not continue.
	Parent *Parent
}

// Parent is what a child conversation carries of the session it came from.
type Parent struct {
	Row         int
	Root        int
	Tip         int
	Title       string
	Source      string
	CrossSource bool
}

// ClassifySessions groups the sessions into conversations.
func (r *ClassifyRequest) ClassifySessions() ClassifyResult {
	sessions := r.Sessions
	byID := make(nameIndex, len(sessions))
	for i := range sessions {
		byID.addRow(sessions[i].ID, i)
	}
	previous := newIndexSlice(len(sessions))
	for i := range sessions {
		if parent := byID.findRow(sessions[i].ParentID); parent != None && sessions[i].isContinuationOf(&sessions[parent]) {
			previous[i] = parent
		}
	}
	order := sortTopologically(previous)

	var conversations []Conversation
	conversationIndexes := make([]int, len(sessions))
	for i := range sessions {
		if previous[i] == None {
			conversationIndexes[i] = len(conversations)
			conversations = append(conversations, Conversation{Root: i, Tip: i})
		}
	}
	depth := make([]int, len(sessions))
	for _, i := range order {
		if before := previous[i]; before != None {
			conversationIndexes[i], depth[i] = conversationIndexes[before], depth[before]+1
		}
		c := &conversations[conversationIndexes[i]]
		c.Segments = append(c.Segments, i)
		s, tip := &sessions[i], &sessions[c.Tip]
		isNewer := cmp.Or(cmp.Compare(s.getActiveAt(), tip.getActiveAt()), depth[i]-depth[c.Tip]) > 0
		if !s.Empty && (tip.Empty || isNewer) {
			c.Tip = i
		}
	}

	for i := range conversations {
		c := &conversations[i]
		for row := c.Tip; row != None; row = previous[row] {
			c.Path = append(c.Path, row)
		}
		slices.Reverse(c.Path)
		root, tip := &sessions[c.Root], &sessions[c.Tip]
		c.Title, c.Source = getChainTitle(root, tip), strings.Clone(cmp.Or(root.getSource(), tip.getSource()))
		if row := byID.findRow(root.ParentID); row != None && conversationIndexes[row] != i {
			parent, chain := &sessions[row], &conversations[conversationIndexes[row]]
			c.Parent = &Parent{
				Row: row, Root: chain.Root, Tip: chain.Tip,
				Title: parent.getTitle(), Source: strings.Clone(parent.getSource()), CrossSource: root.hasOtherSource(parent),
			}
		}
	}
	return ClassifyResult{Conversations: conversations}
}

func (s *Session) getActiveAt() float64 {
	if !math.IsNaN(s.ActiveAt) {
		return s.ActiveAt
	}
	return s.StartedAt
}
