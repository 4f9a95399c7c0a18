package outcome

// ReportSession records the session that the host says the agent is in.
// Report it before the window and the records of that session. An empty session is no report.
func (t *Tracker) ReportSession(agent, session string, nowMs float64) {
	if session == "" {
		return
	}
	if t.session != "" && (session != t.session || !isSameAgent(agent, t.agent)) {
		t.hasRestarted, t.leaf, t.lastRecord = false, "", ""
	}
	t.agent, t.session = agent, session

	for i := range t.commands {
		c := &t.commands[i]
		if !isSameAgent(c.Agent, agent) || c.Session == session {
			continue
		}
		switch {
		case c.Session == "":
			c.Agent, c.Session = agent, session
			continue
		case c.Provisional && nowMs-c.SentAtMs <= SessionChangeTimeoutMs:
			// Its anchor was in the old session's transcript, so it takes a new one.
			c.Session, c.Anchor, c.Leaf, c.PresumedLeaf, c.OffBranch = session, "", "", "", false
		}
		c.Provisional = false
	}
}

// ReportRestart records that the session last reported may be over, though the host still reports it.
func (t *Tracker) ReportRestart(agent string) {
	if isSameAgent(agent, t.agent) {
		t.hasRestarted = true
	}
}

func (t *Tracker) isInSession(c *Command) bool {
	return t.session == "" || c.Session == t.session && isSameAgent(c.Agent, t.agent)
}

// isSameAgent lets an unnamed agent be any agent, for hosts that have only one.
func isSameAgent(a, b string) bool { return a == b || a == "" || b == "" }
