package oracle

import (
	"fmt"
	"slices"

	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// view is one conversation in one page, and what it showed at the last check.
type view struct {
	page         *Page
	mirror       *screen.Conversation
	conversation int

	checkedChangeCount, checkedEvictionCount int
	// lastSeenTurnID is the highest id of a turn that the user has seen here, or -1 before the first visit.
	lastSeenTurnID int
	wasLoaded      bool
	// shownParts is indexed by turn id.
	shownParts []server.PartSet
	// inferredTurns have a local prompt, whose turn can only be inferred from its text and position.
	inferredTurns []*server.Turn
	// clientOnlyTurns have been shown as client-only, so the page has seen that the server lacks them.
	clientOnlyTurns []*server.Turn
	noteIDs         []string
	// sending has the sends with a row whose status is sending, and sendingInput their content.
	sending      []*Send
	sendingInput input.Set
	// steerInput has the steers that wait for the agent.
	steerInput input.Set
}

func (v *view) String() string {
	return fmt.Sprintf("tab %d, conversation %q", v.page.tabIndex+1, v.mirror.ID)
}

func (v *view) isVisible() bool { return v.page.Visible() == v.mirror }

// findLastTurnID returns the highest id of a turn in the window, or 0.
func (v *view) findLastTurnID() int {
	id := max(len(v.shownParts)-1, 0)
	for id > 0 && v.shownParts[id] == 0 {
		id--
	}
	return id
}

// findShownInput returns the input in the draft, the queue, the unsent items, the sends, the text boxes and the steers.
func (v *view) findShownInput() input.Set {
	found := v.sendingInput | v.steerInput | input.FindInContent(v.mirror.Draft)
	if rewrite := v.page.rewrites[v.conversation]; rewrite != nil && v.mirror.IsRewritePending() {
		found |= rewrite.prompt
	}
	for _, box := range v.mirror.Inputs {
		found |= input.FindInText(box.Text)
	}
	for index := range v.mirror.Queue {
		found |= input.FindInContent(v.mirror.Queue[index].Content)
	}
	for index := range v.mirror.Unsent {
		found |= input.FindInContent(v.mirror.Unsent[index].Content)
	}
	return found
}

func (p *Page) findShownInput() (found input.Set) {
	for _, v := range p.views {
		found |= v.findShownInput()
	}
	return found
}

// hasOtherID reports whether the page has a conversation under an id other than this one.
func (p *Page) hasOtherID(conversationID string) bool {
	return slices.ContainsFunc(p.views, func(v *view) bool {
		return v.conversation == server.GetConversationIndex(conversationID) && v.mirror.ID != conversationID
	})
}

func (p *Page) getView(conversationID string) *view {
	return p.getViewOfMirror(p.Screen.Conversation(conversationID))
}

func (p *Page) getViewOfMirror(mirror *screen.Conversation) *view {
	for _, v := range p.views {
		if v.mirror == mirror {
			return v
		}
	}
	v := &view{page: p, mirror: mirror, conversation: server.GetConversationIndex(mirror.ID), lastSeenTurnID: -1}
	p.views = append(p.views, v)
	return v
}

func (o *Oracle) hasView(matches func(*view) bool) bool {
	return slices.ContainsFunc(o.pages[:], func(page *Page) bool { return page != nil && slices.ContainsFunc(page.views, matches) })
}

// CheckScreen checks every conversation that has changed. Call it after each step of a page's machine.
func (o *Oracle) CheckScreen(page *Page) {
	viewCount := 0
	for _, mirror := range page.Screen.Conversations {
		if server.GetConversationIndex(mirror.ID) >= server.ConversationCount {
			continue
		}
		viewCount++
		if v := page.getViewOfMirror(mirror); v.checkedChangeCount != mirror.ChangeCount && !o.isDeleted(v.conversation) {
			v.checkedChangeCount = mirror.ChangeCount
			o.checkView(v)
		}
	}
	if viewCount != len(page.views) {
		page.views = slices.DeleteFunc(page.views, func(v *view) bool { return !slices.Contains(page.Screen.Conversations, v.mirror) })
	}
}
