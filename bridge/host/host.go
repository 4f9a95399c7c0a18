//go:build js && wasm

// Package host is the module's side of the boundary: the two buffers, the handshake and fault reports.
package host

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/hack-pad/safejs"

	"github.com/turnkeep/turnkeep/bridge/frame"
)

const (
	keptReplyBytes = 1 << 20
	maxStackBytes  = 1 << 13
	// The collector runs after this many bytes of frames, with each frame counted as at least minFrameBytes.
	yieldBytes    = 1 << 16
	minFrameBytes = 1 << 8
)

var (
	handleFrame func(request []byte, reply *frame.Writer)
	buffer      []byte
	reply       frame.Writer
	// sinceYield counts toward yieldBytes.
	sinceYield uint32
)

// ServeFrames tells JavaScript which schema this module speaks, then parks main so that exports can be called.
func ServeFrames(schemaHash, schemaTable string, handler func(request []byte, reply *frame.Writer)) {
	handleFrame = handler
	callBridge("ready", schemaHash, schemaTable)
	select {}
}

// ReserveBuffer replaces the frame buffer with one of size bytes, for JavaScript to write events into.
func ReserveBuffer(size uint32) unsafe.Pointer {
	buffer = nil // The collector may reuse the old buffer for the new one.
	buffer = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(buffer))
}

// BorrowText borrows the start of the buffer, until the next call.
func BorrowText(size uint32) string {
	return unsafe.String(unsafe.SliceData(buffer), len(buffer[:size]))
}

// StepFrame answers the frame at the start of the buffer. The reply is valid until the next call.
// After a panic it reports the fault and returns nil.
func StepFrame(size uint32) unsafe.Pointer {
	defer reportPanic()
	if cap(reply.Bytes) > keptReplyBytes {
		reply.Bytes = nil
	}
	reply.Bytes = reply.Bytes[:0]
	handleFrame(buffer[:size], &reply)
	// Nothing runs between calls. A collection left unfinished would slow every write of a pointer.
	if sinceYield += max(size, minFrameBytes); sinceYield >= yieldBytes {
		sinceYield = 0
		runtime.Gosched()
	}
	return unsafe.Pointer(unsafe.SliceData(reply.Bytes))
}

func reportPanic() {
	if fault := recover(); fault != nil {
		stack := make([]byte, maxStackBytes)
		callBridge("fault", fmt.Sprint("panic: ", fault, "\n", string(stack[:runtime.Stack(stack, false)])))
	}
}

// callBridge calls a function that the bridge put on this instance's private global object.
func callBridge(name string, texts ...any) {
	if _, err := safejs.Global().Call(name, texts...); err != nil {
		panic(err)
	}
}
