package protocol

import "sync"

// broadcast wakes any number of goroutines.
type broadcast struct {
	mu    sync.Mutex
	next  chan struct{}
	count int
}

// subscribeOnce returns a channel that the next notifyAll closes.
func (b *broadcast) subscribeOnce() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *broadcast) notifyAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.next != nil {
		close(b.next)
	}
	b.next = nil
	b.count++
}

// getCount returns the number of calls of notifyAll.
func (b *broadcast) getCount() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.count
}
