package persist

import "slices"

// Deadline is how long a write may wait, in milliseconds, plus one. Zero means that no write waits.
type Deadline int

// The deadlines.
const (
	// Immediate is the end of the host's current task.
	Immediate Deadline = 1
	// NextTask is for typing. A browser may drop a write that begins as its tab closes, so it waits no longer.
	NextTask Deadline = 2
	// Batched is for streamed tokens.
	Batched Deadline = 1001
)

// Scheduler decides when a tab flushes. The zero value has nothing to write.
type Scheduler struct {
	// needed is the earliest deadline of any write, and requested the one that the host's timer is set for.
	needed, requested Deadline
	// erasedIDs lists the conversation ids whose records are all to be deleted.
	erasedIDs []string
}

// RequireFlush asks for a flush within deadline.
func (s *Scheduler) RequireFlush(deadline Deadline) {
	if s.needed == 0 || deadline < s.needed {
		s.needed = deadline
	}
}

// TakeTimer returns the delay of the flush timer, if the host must set it or move it forward.
func (s *Scheduler) TakeTimer() (delayMs int, isDue bool) {
	isDue = s.needed != s.requested
	s.requested = s.needed
	return int(s.needed) - 1, isDue
}

// EraseConversation makes the next flush delete the records under id.
func (s *Scheduler) EraseConversation(id string) {
	if !slices.Contains(s.erasedIDs, id) {
		s.erasedIDs = append(s.erasedIDs, id)
		s.RequireFlush(Immediate)
	}
}

// CancelErasure undoes EraseConversation.
func (s *Scheduler) CancelErasure(id string) {
	s.erasedIDs = slices.DeleteFunc(s.erasedIDs, func(other string) bool { return other == id })
}

// BeginFlush clears the deadline, and returns the ids whose records must be deleted first.
func (s *Scheduler) BeginFlush() (erasedIDs []string) {
	erasedIDs = s.erasedIDs
	*s = Scheduler{}
	return erasedIDs
}
