package state

import (
	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/record"
)

// getSegmentPosition orders a segment after its row, then by the key of its answer or note, then by index.
func getSegmentPosition(row, key, index int) artifact.Position {
	return artifact.Position{Row: row, Part: key<<24 + index}
}

func (c *conversation) indexSegment(row, key, index int, s record.Segment) {
	var evidence artifact.Row
	switch s.Kind {
	case record.Text:
		evidence.Text = s.Text
	case record.Tool:
		if s.Partial {
			s.Text = ""
		}
		evidence.Calls = []artifact.Call{{ID: s.ID, Name: s.Name, Args: s.Args, Result: s.Text, Done: s.Done, Failed: s.Failed}}
	}
	c.artifacts.PutRow(getSegmentPosition(row, key, index), evidence)
}

func (c *conversation) unindexSegments(row, key, count int) {
	for i := range count {
		c.artifacts.RemoveRow(getSegmentPosition(row, key, i))
	}
}

func (c *conversation) indexAnswer(t *inflight.Turn) {
	for i := range t.SegmentCount() {
		c.indexSegment(t.ArtifactRow(), t.AnswerKey(), i, t.GetSegment(i))
	}
}

func (c *conversation) indexNote(n *note.Note) {
	data := n.Record()
	if data.Changes != nil {
		c.artifacts.PutChanges(getChangesPosition(&data, n.Key()), data.Changes)
	}
	for i, segment := range data.Segments {
		c.indexSegment(max(data.PromptIndex, 0), n.Key(), i, segment)
	}
}

func (c *conversation) unindexNote(n *note.Note) {
	data := n.Record()
	if data.Changes != nil {
		c.artifacts.RemoveRow(getChangesPosition(&data, n.Key()))
	}
	c.unindexSegments(max(data.PromptIndex, 0), n.Key(), len(data.Segments))
}
