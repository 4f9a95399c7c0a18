package demo

import (
	"fmt"
	"slices"
)

const (
	minute       = 60.0
	hour         = 60 * minute
	longRowCount = 10_000
)

// seedConversations stores the conversations that the backend starts with.
func (s *Server) seedConversations() {
	start := getUnixTime()
	s.seedFiles(start - 10*minute)
	s.seedForkAndSubagent(start - 2*hour)
	s.seedChain(start - 5*hour)
	s.seedLong(start - 30*hour)
}

// addSeedConversation stores an empty conversation under an id that is the same on every start.
func (s *Server) addSeedConversation(id, title string, timestamp float64) *conversation {
	c := newConversation(title, defaultWorkspace, nil)
	c.id, c.createdAt = id, timestamp
	return s.addConversation(c)
}

// addSeedTurn stores a turn as if the scripted agent had played it at the given time.
func (s *Server) addSeedTurn(c *conversation, timestamp float64, prompt string, steps ...step) {
	var r reply
	for _, st := range steps {
		r.addStep(st)
		s.applyFileChanges(c.workspace, st)
	}
	c.appendRowsWithIDs(append([]object{newUserRow(prompt, timestamp)}, r.buildRows(true, timestamp+5)...), 0)
	c.updatedAt = timestamp + 5
}

func newUserRow(content string, timestamp float64) object {
	return object{"role": "user", "content": content, "timestamp": timestamp}
}

func (s *Server) seedFiles(timestamp float64) {
	c := s.addSeedConversation("retry", "Add a retry helper", timestamp)
	s.addSeedTurn(c, timestamp, "Uploads fail now and then. Write a retry helper with backoff.", buildFilesScript()...)
	s.addSeedTurn(c, timestamp+2*minute, "Check that uploads still resume.", buildToolScript()...)
}

func (s *Server) seedForkAndSubagent(timestamp float64) {
	c := s.addSeedConversation("cache", "Choose a cache for search", timestamp)
	s.addSeedTurn(c, timestamp, "Search takes 400 ms. Should we cache results in the process or in Redis?",
		newTextStep("In the process, if the hot queries fit in memory. Redis pays off once several servers must agree."))

	fork := s.addSeedConversation("cache-fork", "What if we used Redis?", timestamp+10*minute)
	fork.parent, fork.source = c, sourceFork
	fork.setRows(c.rows)
	s.addSeedTurn(fork, timestamp+10*minute, "Suppose we have six servers by spring.",
		newTextStep("Then use Redis, with a 60 s expiry. Each hit costs a round trip, but all six servers warm one cache."))

	const task, finding = "Measure how often search queries repeat.", "The top 2,000 queries are 81% of traffic, and their results take 38 MB."
	child := s.addSeedConversation("cache-subagent", "Measure repeated queries", timestamp+20*minute)
	child.parent, child.source = c, sourceSubagent
	s.addSeedTurn(child, timestamp+20*minute, task, newTextStep(finding))
	s.addSeedTurn(c, timestamp+20*minute+5, "Find out whether they fit.", slices.Concat(
		[]step{newTextStep("I'll have a subagent read last week's logs.")},
		newToolSteps("delegate_task", object{"goal": task}, object{"results": []any{object{"status": "completed", "summary": finding}}}, step{}),
		[]step{newTextStep("They fit. " + finding + " An in-process cache will do.")},
	)...)
}

func (s *Server) seedChain(timestamp float64) {
	c := s.addSeedConversation("migration-1", "Plan the database migration", timestamp)
	for i, exchange := range [][2]string{
		{"We need to split the orders table with no downtime. Where do we start?", "Create the new tables, then write to both old and new. Reads stay where they are for now."},
		{"Both are being written. What about the 40 million old rows?", "Copy them in batches of 5,000 by primary key, and pause whenever replica lag passes a second."},
		{"The copy has finished. Can we switch?", "Compare checksums first. Then move reads over behind a flag, and keep the old table for a week."},
	} {
		if i > 0 {
			c = s.rotateID(c)
			delete(s.conversations, c.id)
			c.id, c.createdAt = fmt.Sprint("migration-", i+1), timestamp
			s.addConversation(c)
		}
		s.addSeedTurn(c, timestamp, exchange[0], newTextStep(exchange[1]))
		timestamp += hour
	}
}

func (s *Server) seedLong(end float64) {
	start := end - longRowCount*minute
	c := s.addSeedConversation("long", "Ten thousand rows", start)
	rows := make([]object, 0, longRowCount)
	for n := 1; len(rows) < longRowCount; n++ {
		timestamp := start + float64(len(rows))*minute
		rows = append(rows,
			newUserRow(fmt.Sprintf("How did build %d go?", n), timestamp),
			newAssistantRow(fmt.Sprintf("Build %d passed: %d tests in %d s.", n, 900+n/7, 40+n*7%23), timestamp+minute))
	}
	c.appendRowsWithIDs(rows, 0)
	c.updatedAt = end
}
