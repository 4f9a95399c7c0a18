package server

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/transcript"
)

// clipBytes stands for the server's limit of 4,096 characters. Both exceed what the core digests.
const clipBytes = 1100

// Page is the rows of one response.
type Page struct {
	Transcript
	Offset, Total int
}

// GetFullPage returns the whole transcript, as a stream's ending or a rewrite's response has it.
func (t Transcript) GetFullPage() Page { return Page{Transcript: t, Total: t.Len()} }

// GetLastTurnPage returns the rows of t from the one above its last prompt, as the proxy leaves them in an ending.
func (s *Server) GetLastTurnPage(t Transcript) Page {
	offset := max(s.findLastPromptIndex(&Conversation{Transcript: t})-1, 0)
	return Page{Transcript: t.sliceRows(offset, t.Len()), Offset: offset, Total: t.Len()}
}

// ReadPage returns the last limit rows before an index. Tool rows do not count towards the limit.
// A limit of 0 means all rows, and a before of 0 the end.
func (s *Server) ReadPage(c *Conversation, limit, before int) Page {
	rows := c.Transcript.Rows
	from, to := 0, len(rows)
	if !s.hasOption(Unpaged) {
		if before > 0 {
			to = min(to, before)
		}
		if limit > 0 {
			from = findPageStart(rows[:to], limit)
		}
	}
	page := Page{Transcript: c.Transcript.sliceRows(from, to), Offset: from, Total: len(rows)}
	isClipped := func(row transcript.Row) bool { return len(row.Text) > clipBytes }
	if limit > 0 && s.hasOption(ToolRows|InProcess) && slices.ContainsFunc(page.Rows, isClipped) {
		page.Rows = slices.Clone(page.Rows)
		for index := range page.Rows {
			if row := &page.Rows[index]; isClipped(*row) {
				row.Text, row.Clipped = row.Text[:clipBytes], true
			}
		}
	}
	if c.Running != nil && c.Running.StoredParts != 0 && !s.hasOption(InProcess) && to == len(rows) {
		page.Rows = slices.Clone(page.Rows)
		page.Rows[to-from-1].Active = true
	}
	return page
}

func findPageStart(rows []transcript.Row, limit int) int {
	start := len(rows)
	for start > 0 && limit > 0 {
		if start--; rows[start].Role != transcript.Tool {
			limit--
		}
	}
	return start
}
