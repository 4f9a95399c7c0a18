package frame

import (
	"encoding/binary"
	"math"
	"strconv"
)

// Writer appends to a frame. It panics on a value that JavaScript could not read back, since that is a
// fault in the machine.
type Writer struct {
	Bytes []byte
	// isReply means that JavaScript reads the frame.
	isReply bool
}

// extendBytes adds size bytes to fill in. Unlike the Append functions, it writes a number in one store.
func (w *Writer) extendBytes(size int) []byte {
	offset := len(w.Bytes)
	if cap(w.Bytes)-offset < size {
		w.Bytes = append(w.Bytes, make([]byte, size)...)
	}
	w.Bytes = w.Bytes[:offset+size]
	return w.Bytes[offset:]
}

// WriteChoice writes a byte that must be below count.
//
//go:noinline
func (w *Writer) WriteChoice(value uint8, count int) {
	if int(value) >= count {
		panic("frame: enum value " + strconv.Itoa(int(value)) + " has no name")
	}
	w.Bytes = append(w.Bytes, value)
}

// WriteBool writes a bool.
//
//go:noinline
func (w *Writer) WriteBool(value bool) {
	var bit byte
	if value {
		bit = 1
	}
	w.Bytes = append(w.Bytes, bit)
}

// WriteFloat writes a float64.
//
//go:noinline
func (w *Writer) WriteFloat(value float64) {
	binary.LittleEndian.PutUint64(w.extendBytes(8), math.Float64bits(value))
}

// WriteInt writes a whole number within 2^53 of zero.
//
//go:noinline
func (w *Writer) WriteInt(value int) {
	if value < -maxInt || value > maxInt {
		panic("frame: " + strconv.Itoa(value) + " is too large for JavaScript")
	}
	binary.LittleEndian.PutUint64(w.extendBytes(8), math.Float64bits(float64(value)))
}

// WriteCount writes how many items follow.
//
//go:noinline
func (w *Writer) WriteCount(count int) {
	binary.LittleEndian.PutUint32(w.extendBytes(4), uint32(count))
}

// WriteString writes a string's bytes as they are, but for one in a reply that has half a surrogate pair.
//
//go:noinline
func (w *Writer) WriteString(value string) {
	if w.isReply && hasSurrogate(value) {
		value = quoteText(value)
	}
	w.WriteCount(len(value))
	w.Bytes = append(w.Bytes, value...)
}

// WriteRefusal writes the reply to an event that changed nothing.
func (w *Writer) WriteRefusal(code, message string) {
	w.isReply = true
	w.WriteBool(false)
	w.WriteString(code)
	w.WriteString(message)
}

// BeginEffects starts the reply to an accepted event. The caller then writes count effects.
func (w *Writer) BeginEffects(count int) {
	w.isReply = true
	w.WriteBool(true)
	w.WriteCount(count)
}
