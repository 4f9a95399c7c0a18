package sim

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/autohost"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// measureHeapGrowth returns the bytes by which the live heap grows over iterationCount calls, after a warm-up.
func measureHeapGrowth(t *testing.T, iterationCount int, runIteration func(index int)) int {
	const warmUpCount = 300
	var heapBytes []int
	for index := range warmUpCount + iterationCount + 1 {
		if index == warmUpCount || index == warmUpCount+iterationCount {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heapBytes = append(heapBytes, int(stats.HeapAlloc))
		}
		runIteration(index)
	}
	t.Log("heap growth in bytes:", heapBytes[1]-heapBytes[0])
	return heapBytes[1] - heapBytes[0]
}

func TestMemoryIsConstantOverSwitches(t *testing.T) {
	host := autohost.New(t)
	growth := measureHeapGrowth(t, 10_000, func(index int) { host.SendEvent(&event.Open{Address: createAddress("c" + strconv.Itoa(index))}) })
	assert.Less(t, growth, 32<<10)
}

// Each turn has 10 KB of text. The machine may keep only the identity of its two rows.
func TestMemoryIsIndependentOfTurnText(t *testing.T) {
	const turnCount, bytesPerRow = 1000, 150
	host, target := autohost.New(t), createAddress("a")
	host.SendEvent(&event.Open{Address: target})
	growth := measureHeapGrowth(t, turnCount, func(index int) {
		streamID := "r" + strconv.Itoa(index)
		host.SendEvent(&event.Edit{Address: target, Text: autohost.GetRowText(host.RowCount)})
		messageID := host.SendEvent(&event.Hold{Address: target}).ID
		host.SendEvent(&event.AdvanceMessage{Address: target, Message: messageID, Step: event.Post})
		host.SendEvent(&event.Accept{Address: target, Message: messageID, Stream: streamID})
		host.SendEvent(&event.Stream{Conversation: "a", Stream: streamID, Seq: 1, Text: autohost.GetRowText(host.RowCount + 1)})
		host.SendEvent(&event.Stream{Conversation: "a", Stream: streamID, Seq: 2, Kind: event.Done, Detail: &event.StreamDetail{Final: true}})
		host.RowCount += 2
		host.SendEvent(host.BuildNewestPage(host.SendEvent(&event.TakeTicket{Address: target, Kind: ticket.Final, Stream: streamID}).Ticket))
	})
	assert.Less(t, growth, turnCount*2*bytesPerRow)
}
