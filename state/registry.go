package state

import (
	"slices"
	"sort"

	"github.com/turnkeep/turnkeep/state/inflight"
)

// registry finds conversations by id and by number.
type registry struct {
	byID map[string]*conversation
	// nextIDs maps a former id to the id that replaced it.
	nextIDs map[string]string
	// all is in order of creation, so that nothing depends on map order.
	all     subset
	visible *conversation
	// changed lists the conversations that the current step may have changed.
	changed    []*conversation
	lastNumber int
	// Each subset has all conversations of its kind, as of their last step, so that no step visits all conversations.
	// unflushed need a flush, cached have rows or nothing else, and sending have a turn or a posted message.
	unflushed, cached, sending subset
}

// subset is some of the conversations, in order of creation.
type subset []*conversation

func findNumber(conversations []*conversation, number int) (index int, isFound bool) {
	index = sort.Search(len(conversations), func(i int) bool { return conversations[i].number >= number })
	return index, index < len(conversations) && conversations[index].number == number
}

func (s *subset) setMember(c *conversation, isMember bool) {
	if index, isFound := findNumber(*s, c.number); isFound && !isMember {
		*s = slices.Delete(*s, index, index+1)
	} else if !isFound && isMember {
		*s = slices.Insert(*s, index, c)
	}
}

// updateSubsets must follow every change of c.
func (r *registry) updateSubsets(c *conversation) {
	r.unflushed.setMember(c, c.needsFlush())
	r.cached.setMember(c, c.history.Rows().Total() > 0 || c.hasOnlyRows())
	r.sending.setMember(c, c.turns.Len() > 0 || c.outbox.HasPosted())
}

// takeUnflushed returns the conversations that need a flush. The caller must pass each to updateSubsets.
func (r *registry) takeUnflushed() []*conversation {
	unflushed := r.unflushed
	r.unflushed = nil
	return unflushed
}

// findByID follows id through its renames. It returns nil if there is no such conversation.
func (r *registry) findByID(id string) *conversation {
	for range len(r.nextIDs) + 1 {
		if c := r.byID[id]; c != nil {
			return c
		}
		nextID, isRenamed := r.nextIDs[id]
		if !isRenamed {
			break
		}
		id = nextID
	}
	return nil
}

// findByNumber returns nil if the conversation has been deleted or evicted.
func (r *registry) findByNumber(number int) *conversation {
	if index, isFound := findNumber(r.all, number); isFound {
		return r.all[index]
	}
	return nil
}

func (r *registry) addConversation(c *conversation) {
	r.lastNumber++
	c.number, r.byID[c.id], r.all = r.lastNumber, c, append(r.all, c)
}

func (r *registry) removeConversation(c *conversation) {
	for _, s := range [...]*subset{&r.all, &r.unflushed, &r.cached, &r.sending} {
		s.setMember(c, false)
	}
	if c.isChanged {
		r.changed = slices.DeleteFunc(r.changed, func(other *conversation) bool { return other == c })
	}
	delete(r.byID, c.id)
	if r.visible == c {
		r.visible = nil
	}
}

func (r *registry) setVisible(c *conversation) {
	if r.visible != nil {
		r.visible.isVisible = false
	}
	r.visible, c.isVisible = c, true
}

// markChanged has c finished at the end of the step.
func (r *registry) markChanged(c *conversation) {
	if !c.isChanged {
		c.isChanged, r.changed = true, append(r.changed, c)
	}
}

func (r *registry) clearChanged() {
	for i, c := range r.changed {
		c.isChanged, r.changed[i] = false, nil
	}
	r.changed = r.changed[:0]
}

// rollBack removes the conversations that were added since there were count of them.
func (r *registry) rollBack(count int) {
	r.clearChanged()
	for _, c := range r.all[count:] {
		delete(r.byID, c.id)
		r.lastNumber--
	}
	r.all = r.all[:count]
}

func (r *registry) countHiddenLinks(except *conversation) (count int) {
	for _, c := range r.sending {
		if t := c.turns.FindInPhase(inflight.Running); t != nil && t.IsLinked() && !c.isVisible && c != except {
			count++
		}
	}
	return count
}

func (r *registry) hasUnloadedTurns() bool {
	return slices.ContainsFunc(r.sending, func(c *conversation) bool { return !c.history.IsLoaded() })
}

func (r *registry) isFileMoved(fileID string, except *conversation) bool {
	return slices.ContainsFunc(r.changed, func(c *conversation) bool { return c != except && c.hasFile(fileID) })
}
