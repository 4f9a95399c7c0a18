package outcome_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/turnkeep/turnkeep/state/outcome"
)

const (
	start  = 1_000_000.0
	second = 1000.0
	minute = 60 * second
)

// fixture drives a tracker with one command text, so that every send competes for the same evidence.
type fixture struct {
	outcome.Tracker
	t   *testing.T
	now float64
}

func newFixture(t *testing.T) *fixture { return &fixture{t: t, now: start} }

func (c *fixture) sendCommands(ids ...string) {
	for _, id := range ids {
		require.NoError(c.t, c.TrackCommand(outcome.Send{ID: id, Text: "/model x", AtMs: c.now}))
	}
}

func newRecords(state outcome.State, ids ...string) (list []outcome.Record) {
	for _, id := range ids {
		list = append(list, outcome.Record{ID: id, Text: "/model x", State: state})
	}
	return list
}

func (c *fixture) reportResults(ids ...string) {
	c.ReportRecords(newRecords(outcome.ResultObserved, ids...), c.now)
}

func (c *fixture) reportQuestions(ids ...string) {
	c.ReportRecords(newRecords(outcome.InteractionRequired, ids...), c.now)
}

// parseNodes reads "p>a b c" as a window of a, b and c below p, and "a b" as one that starts at a root.
func parseNodes(path string) (rows []outcome.Node) {
	parent, rest, ok := strings.Cut(path, ">")
	if !ok {
		parent, rest = "", path
	}
	for _, id := range strings.Fields(rest) {
		rows, parent = append(rows, outcome.Node{ID: id, ParentID: parent}), id
	}
	return rows
}

func (c *fixture) showWindow(path string) { c.ReportWindow(outcome.Window{Rows: parseNodes(path)}) }

func (c *fixture) expectStates(expected string) {
	c.t.Helper()
	var actual []string
	for _, command := range c.ListCommands() {
		line := command.ID + " " + command.State.Names()[command.State]
		if command.Hidden {
			line += " hidden"
		}
		actual = append(actual, line)
	}
	assert.Equal(c.t, expected, strings.Join(actual, ", "))
}

func (c *fixture) reloadPage() *fixture {
	reloaded := &fixture{t: c.t, now: c.now}
	reloaded.RestoreCommands(c.ListCommands())
	return reloaded
}

func generateIDs(prefix string, n int) (ids []string) {
	for i := range n {
		ids = append(ids, prefix+strconv.Itoa(i))
	}
	return ids
}

func TestDirectEvidenceMovesOnlyItsOwnSend(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "b")
	c.ReportAnswer("missing", outcome.ResultObserved, "")
	c.ReportAnswer("a", outcome.Accepted, "")
	c.expectStates("a accepted, b accepted")
	c.ReportAnswer("b", outcome.InteractionRequired, "")
	c.expectStates("a accepted, b interaction-required")
	c.ReportAnswer("b", outcome.ResultObserved, "")
	c.ReportAnswer("b", outcome.InteractionRequired, "")
	c.expectStates("a accepted, b result-observed")
}

func TestUnknownAfterTenMinutes(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "asked")
	c.ReportAnswer("asked", outcome.InteractionRequired, "")
	c.now += minute
	c.sendCommands("b")
	deadline := func(expected float64, pending bool) {
		t.Helper()
		at, ok := c.GetNextDeadline()
		assert.Equal(t, []any{expected, pending}, []any{at, ok})
	}
	deadline(start+10*minute, true)
	c.ExpireCommands(start + 10*minute - 1)
	c.expectStates("a accepted, asked interaction-required, b accepted")
	c.ExpireCommands(start + 10*minute)
	c.expectStates("a unknown, asked interaction-required, b accepted")
	deadline(start+11*minute, true)
	c.ExpireCommands(start + 60*minute)
	c.expectStates("a unknown, asked interaction-required, b unknown")
	deadline(0, false)
}

func TestLateEvidence(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "b")
	c.now += 10 * minute
	c.ExpireCommands(c.now)
	c.sendCommands("c")
	c.reportResults("r1")
	c.expectStates("a unknown, b unknown, c result-observed")

	c.ReportRecords([]outcome.Record{
		{ID: "r2", Text: "/model x", State: outcome.ResultObserved, AtMs: start + 10*minute - 1},
	}, c.now)
	c.expectStates("a result-observed, b unknown, c result-observed")
	c.ReportAnswer("b", outcome.ResultObserved, "")
	c.expectStates("a result-observed, b result-observed, c result-observed")
}

func TestEvidenceGoesInSendOrderAndOnce(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "b", "c")
	c.reportResults("r1", "r1")
	c.reportResults("r1")
	c.expectStates("a result-observed, b accepted, c accepted")
	c.RemoveCommand("a")
	c.reportResults("r1", "r2")
	c.expectStates("b result-observed, c accepted")
	c.RemoveCommand("b")
	c.reportResults("r2")
	c.expectStates("c accepted")
}

func TestWhatIsNotEvidence(t *testing.T) {
	c := newFixture(t)
	c.reportResults("old")
	c.sendCommands("a")
	c.reportResults("older page", "old")
	c.ReportRecords([]outcome.Record{
		{ID: "other", Text: "/model y", State: outcome.ResultObserved},
		{ID: "early", Text: "/model x", State: outcome.ResultObserved, AtMs: start - 1},
		{ID: "echo", Text: "/model x", State: outcome.Accepted},
		{Text: "/model x", State: outcome.ResultObserved},
	}, c.now)
	c.expectStates("a accepted")
	c.ReportRecords([]outcome.Record{{ID: "echo", Text: " /model x\n", State: outcome.ResultObserved}}, c.now)
	c.expectStates("a result-observed")
}

func TestQuestionThenResult(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "b", "c")
	c.reportQuestions("q1", "q2")
	c.expectStates("a interaction-required, b interaction-required, c accepted")
	c.now += 30 * minute
	c.reportResults("q2")
	c.expectStates("a interaction-required, b result-observed, c accepted")
	c.reportResults("r1")
	c.reportQuestions("q1", "q2")
	c.expectStates("a result-observed, b result-observed, c accepted")
}

func TestDirectAnswerIsNotAssignedAgainFromTheTranscript(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "b", "c")
	c.ReportAnswer("a", outcome.ResultObserved, "")
	c.ReportAnswer("b", outcome.ResultObserved, "r2")
	c.RemoveCommand("b")
	c.reportResults("r1", "r2")
	c.expectStates("a result-observed, c accepted")
	c.reportResults("r3")
	c.expectStates("a result-observed, c result-observed")
}

func TestBranches(t *testing.T) {
	for name, tc := range map[string]struct {
		windows []string
		hidden  bool
	}{
		"sliding window":                {[]string{"2>3 4 5 6", "5>6 7 8 9", "9>10 11"}, false},
		"slide past unseen rows":        {[]string{"20>21 22", "22>23", "40>41", "41>42"}, false},
		"empty window":                  {[]string{""}, false},
		"fork above the send":           {[]string{"0>1 2 x y"}, true},
		"fork from a row just outside":  {[]string{"2>x y"}, true},
		"fork seen by an inner row":     {[]string{"z>0 1 x"}, true},
		"another root":                  {[]string{"x y"}, true},
		"rewound to before the send":    {[]string{"0>1 2 3"}, true},
		"earlier view of the branch":    {[]string{"4>5 6", "2>3 4 5"}, false},
		"left and returned":             {[]string{"4>5", "1>2 x", "3>4 5"}, false},
		"returned to a longer branch":   {[]string{"1>2 x", "4>5 6"}, false},
		"forked while away":             {[]string{"4>5", "1>2 x", "3>4 y"}, true},
		"other branch slides far":       {[]string{"1>2 x", "far>away"}, true},
		"returned beyond unseen rows":   {[]string{"20>21 22", "1>2 x", "21>22 23"}, false},
		"forked beyond unseen rows":     {[]string{"20>21 22", "22>23", "21>22 x"}, true},
		"back from a presumed slide":    {[]string{"far>away", "3>4 5"}, false},
		"a presumed slide is disproved": {[]string{"far>away", "3>4 5", "far>away"}, true},
		"cycle":                         {[]string{"y>x y", "1>2 x"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newFixture(t)
			c.showWindow("0>1 2 3 4")
			c.sendCommands("a")
			for _, path := range tc.windows {
				c.showWindow(path)
			}
			c.reportResults("r")
			c.expectStates(map[bool]string{false: "a result-observed", true: "a unknown hidden"}[tc.hidden])
		})
	}
}

func TestHostSaysThatADistantWindowIsASwitch(t *testing.T) {
	c := newFixture(t)
	c.showWindow("0>1 2")
	c.sendCommands("a")
	c.ReportWindow(outcome.Window{Rows: parseNodes("far>away"), Switched: true})
	c.expectStates("a accepted hidden")
}

func TestResultOnAnotherBranchEndsTheWait(t *testing.T) {
	c := newFixture(t)
	c.showWindow("1 2")
	c.sendCommands("a", "b")
	c.showWindow("1 q")
	c.reportQuestions("q")
	c.expectStates("a accepted hidden, b accepted hidden")
	c.showWindow("1 q r1")
	c.reportResults("r1")
	c.expectStates("a unknown hidden, b accepted hidden")
	c.showWindow("1 q r1 more")
	c.expectStates("a unknown hidden, b accepted hidden")
	c.showWindow("1 2 r2 r3")
	c.reportResults("r2", "r3")
	c.ReportAnswer("a", outcome.ResultObserved, "")
	c.expectStates("a unknown, b result-observed")
}

func TestCommandOnThisBranchComesFirst(t *testing.T) {
	c := newFixture(t)
	c.showWindow("1 2")
	c.sendCommands("left", "answered")
	c.ReportAnswer("answered", outcome.ResultObserved, "")
	c.showWindow("1 x")
	c.sendCommands("here")
	c.reportResults("r1")
	c.expectStates("left accepted hidden, answered result-observed hidden, here result-observed")
	c.reportResults("r2", "r3")
	c.expectStates("left unknown hidden, answered result-observed hidden, here result-observed")
}

func TestForkBelowTheResultKeepsTheRow(t *testing.T) {
	c := newFixture(t)
	c.showWindow("1 2")
	c.sendCommands("a")
	c.showWindow("1 2 r 3")
	c.reportResults("r")
	c.showWindow("1 2 r x")
	c.expectStates("a result-observed")
	c.showWindow("1 2 y")
	c.expectStates("a result-observed hidden")
}

func TestRowAboveTheSendIsNotItsResult(t *testing.T) {
	c := newFixture(t)
	c.showWindow("old 2")
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "a", Text: "/model x", AtMs: start, Leaf: "3"}))
	c.showWindow("old 2 3")
	c.reportResults("old")
	c.expectStates("a accepted")
	c.showWindow("old 2 x")
	c.expectStates("a accepted hidden")
}

func TestCommandSentBeforeAnyWindowTakesTheFirst(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a")
	c.showWindow("1 2")
	c.expectStates("a accepted")
	c.showWindow("1 x")
	c.expectStates("a accepted hidden")
}

func TestAdoptsTheFirstSessionOfItsAgent(t *testing.T) {
	c := newFixture(t)
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "a", Text: "/model x", AtMs: start, Agent: "one"}))
	c.ReportSession("one", "", c.now)
	c.expectStates("a accepted")
	c.ReportSession("two", "t1", c.now)
	c.reportResults("r1")
	c.expectStates("a accepted hidden")
	c.ReportSession("one", "s1", c.now+5*minute)
	c.expectStates("a accepted")
	c.ReportSession("one", "s2", c.now)
	c.expectStates("a accepted hidden")
	c.ReportSession("two", "s1", c.now)
	c.expectStates("a accepted hidden")
}

func TestFollowsAChangeOfSessionJustAfterARestart(t *testing.T) {
	for after, expected := range map[float64]string{
		59 * second: "before accepted hidden, a result-observed",
		60 * second: "before accepted hidden, a result-observed",
		61 * second: "before accepted hidden, a accepted hidden",
	} {
		c := newFixture(t)
		c.ReportSession("one", "old", c.now)
		c.showWindow("1 2")
		c.sendCommands("before")
		c.ReportRestart("one")
		c.ReportSession("one", "old", c.now)
		c.sendCommands("a")
		c.ReportSession("one", "old", c.now+second)
		c = c.reloadPage()
		c.ReportSession("one", "new", c.now+after)
		c.showWindow("n1 r")
		c.reportResults("r")
		c.expectStates(expected)
	}
}

func TestFollowsOnlyOnceAndOnlyItsOwnAgentsRestart(t *testing.T) {
	c := newFixture(t)
	c.ReportSession("one", "s1", c.now)
	c.ReportRestart("two")
	c.sendCommands("a")
	c.ReportRestart("one")
	c.sendCommands("b")
	c.ReportSession("one", "s2", c.now)
	c.sendCommands("c")
	c.expectStates("a accepted hidden, b accepted, c accepted")
	c.ReportSession("one", "s3", c.now)
	c.expectStates("a accepted hidden, b accepted hidden, c accepted hidden")
}

func TestSendIsAnchoredInItsOwnSession(t *testing.T) {
	c := newFixture(t)
	c.ReportSession("one", "s1", c.now)
	c.showWindow("1 2")
	c.reportResults("r")
	c.ReportRestart("one")
	c.sendCommands("here")
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "there", Session: "s2"}))
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "other", Agent: "two"}))
	c.showWindow("1 2 3")
	assert.Equal(t, []outcome.Command{
		{
			ID: "here", Text: "/model x", SentAtMs: start, Agent: "one", Session: "s1", Provisional: true,
			Anchor: "2", Leaf: "3", PriorRecord: "r",
		},
		{ID: "there", Agent: "one", Session: "s2", Hidden: true},
		{ID: "other", Agent: "two", Hidden: true},
	}, c.ListCommands())

	c.ReportSession("one", "s2", c.now)
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "next"}))
	assert.Equal(t, outcome.Command{ID: "next", Agent: "one", Session: "s2", PriorCommand: "there"}, c.ListCommands()[3])
}

func TestRestore(t *testing.T) {
	c := newFixture(t)
	c.reportResults("old")
	c.sendCommands("a", "b")
	c.reportResults("old", "r1")
	reloaded := newFixture(t)
	reloaded.now += second
	reloaded.sendCommands("newer")
	reloaded.RestoreCommands(append(c.ListCommands(), outcome.Command{ID: "a"}, outcome.Command{}))
	reloaded.expectStates("a result-observed, b accepted, newer accepted")
	reloaded.RemoveCommand("a")
	reloaded.RemoveCommand("newer")
	reloaded.reportResults("old", "r1")
	reloaded.expectStates("b accepted")
}

func TestChanges(t *testing.T) {
	c := newFixture(t)
	expect := func(wantChanged []outcome.Command, wantRemoved ...string) {
		t.Helper()
		changed, removed := c.TakeChanges()
		assert.Equal(t, wantChanged, changed)
		assert.Equal(t, wantRemoved, removed)
	}
	c.sendCommands("a", "b", "c")
	expect(c.ListCommands())
	expect(nil)
	c.ReportAnswer("b", outcome.ResultObserved, "")
	c.RemoveCommand("c")
	expect(c.ListCommands()[1:], "c")
	assert.ErrorIs(t, c.TrackCommand(outcome.Send{ID: "a"}), outcome.ErrBadID)
	assert.ErrorIs(t, c.TrackCommand(outcome.Send{}), outcome.ErrBadID)
	expect(nil)
}

func TestFinalCommandsAreEvictedFirst(t *testing.T) {
	c := newFixture(t)
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "asked", AtMs: start}))
	require.NoError(t, c.TrackCommand(outcome.Send{ID: "expired"}))
	c.sendCommands(generateIDs("c", outcome.MaxCommands-2)...)
	c.ReportAnswer("asked", outcome.InteractionRequired, "")
	c.ReportAnswer("c5", outcome.ResultObserved, "")
	c.ExpireCommands(start)
	c.TakeChanges()
	for _, expected := range []string{"expired", "c5", "asked"} {
		c.sendCommands("instead of " + expected)
		_, removed := c.TakeChanges()
		assert.Equal(t, []string{expected}, removed)
	}
}

func TestTranscriptLongerThanMaxRemembered(t *testing.T) {
	c := newFixture(t)
	old := generateIDs("old", outcome.MaxRemembered+10)
	c.showWindow(strings.Join(old, " "))
	c.reportResults(old...)
	c.sendCommands("a")
	long := strings.Join(append(old, generateIDs("new", outcome.MaxRemembered+10)...), " ")
	c.showWindow(long)
	c.reportResults(old...)
	c.expectStates("a accepted")
	c.reportResults(append(old, "r")...)
	c.expectStates("a result-observed")
}

func TestEachResultCompletesTheEarliestWaitingSend(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		c := newFixture(t)
		transcript, sent, answered := []string{"first"}, 0, 0
		c.showWindow("first")
		for i, sends := range rapid.SliceOfN(rapid.Bool(), 1, 40).Draw(rt, "sends") {
			id := strconv.Itoa(i)
			if sends {
				c.sendCommands(id)
				sent++
			} else {
				transcript = append(transcript, id)
				answered = min(answered+1, sent)
			}
			from := rapid.IntRange(1, max(1, len(transcript)-1)).Draw(rt, "from")
			c.showWindow(transcript[from-1] + ">" + strings.Join(transcript[from:], " "))
			c.reportResults(transcript[from:]...)
			for n, command := range c.ListCommands() {
				require.Equal(rt, n < answered, command.State == outcome.ResultObserved)
				require.False(rt, command.Hidden)
			}
		}
	})
}

func TestAFailureIsFinalAndAnUnknownOutcomeIsNot(t *testing.T) {
	c := newFixture(t)
	c.sendCommands("a", "b")
	c.ReportAnswer("a", outcome.Failed, "")
	c.ReportAnswer("b", outcome.Unknown, "")
	c.expectStates("a failed, b unknown")
	c.ReportAnswer("a", outcome.ResultObserved, "")
	c.ReportAnswer("b", outcome.ResultObserved, "")
	c.ReportAnswer("b", outcome.Unknown, "")
	c.expectStates("a failed, b result-observed")
}
