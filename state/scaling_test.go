package state_test

import (
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
)

// workload repeats one operation on a new machine, and counts the items in its effects.
type workload struct {
	t         testing.TB
	machine   *state.Machine
	itemCount int
}

func (w *workload) stepEvent(e event.Event) (messageID string) {
	effects, err := w.machine.Step(e)
	require.NoError(w.t, err)
	for _, each := range effects {
		switch w.itemCount++; each := each.(type) {
		case *effect.Answer:
			messageID = each.ID
		case *effect.Draft:
			w.itemCount += len(each.Files)
		case *effect.Outbox:
			w.itemCount += len(each.Queue) + len(each.Unsent)
		case *effect.Segments:
			w.itemCount += len(each.Segments)
		}
	}
	return messageID
}

func (w *workload) holdMessage(name string, step event.Step) {
	content := &record.Content{Text: name, Files: []record.File{{ID: name, Name: name}}}
	w.stepEvent(&event.AdvanceMessage{Address: newAddress("a"), Message: w.stepEvent(&event.Hold{Address: newAddress("a"), Content: content}), Step: step})
	w.stepEvent(&event.Flush{})
}

func (w *workload) pushCall(kind event.StreamKind, id string) {
	detail := &event.StreamDetail{ID: id, Name: "write_file", Args: `{"path":"` + id + `"}`}
	w.stepEvent(&event.Stream{Conversation: "a", Stream: "r1", Kind: kind, Detail: detail})
}

var scalingOperations = map[string]func(w *workload, name string){
	"attached files": func(w *workload, name string) {
		w.stepEvent(&event.Attach{Address: newAddress("a"), File: record.File{ID: name, Name: name}})
	},
	"conversations with a draft": func(w *workload, name string) {
		w.stepEvent(&event.Open{Address: newAddress(name)})
		w.stepEvent(&event.Edit{Address: newAddress(name), Text: name})
		w.stepEvent(&event.Flush{})
	},
	"queued messages": func(w *workload, name string) { w.holdMessage(name, event.Submit) },
	"unsent items":    func(w *workload, name string) { w.holdMessage(name, event.Refused) },
	"restored messages": func(w *workload, name string) {
		stored := &record.Record{Message: &record.Message{ID: name, Stage: record.Queued, Revision: "1:" + name, Order: len(name)}}
		w.stepEvent(&event.Restore{Live: true, Records: []event.Stored{{Conversation: "a", Key: "message/" + name + "/", Record: stored}}})
	},
	"tool calls": func(w *workload, name string) {
		w.pushCall(event.ToolStarted, name)
		w.pushCall(event.ToolDone, name)
	},
}

func runWorkload(t testing.TB, operation func(*workload, string), count int) *workload {
	w := &workload{t: t, machine: state.New()}
	w.stepEvent(&event.Configure{Tab: "t", Stores: true})
	w.stepEvent(&event.Edit{Address: newAddress("a"), Text: "a newer draft"})
	for index := range count {
		operation(w, "n"+strconv.Itoa(index))
	}
	return w
}

func TestTenTimesTheOperationsCostTenTimesAsMuch(t *testing.T) {
	for name, operation := range scalingOperations {
		var byteCounts, itemCounts []float64
		for _, count := range []int{100, 1000} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			w := runWorkload(t, operation, count)
			runtime.ReadMemStats(&after)
			byteCounts, itemCounts = append(byteCounts, float64(after.TotalAlloc-before.TotalAlloc)), append(itemCounts, float64(w.itemCount))
		}
		assert.Less(t, byteCounts[1]/byteCounts[0], 20.0, "bytes allocated for %s", name)
		assert.Less(t, itemCounts[1]/itemCounts[0], 11.0, "items in effects for %s", name)
	}
}

func BenchmarkScaling(b *testing.B) {
	for name, operation := range scalingOperations {
		for _, count := range []int{100, 1000} {
			b.Run(name+"/"+strconv.Itoa(count), func(b *testing.B) {
				for b.Loop() {
					runWorkload(b, operation, count)
				}
			})
		}
	}
}
