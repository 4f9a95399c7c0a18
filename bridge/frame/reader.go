// Package frame reads and writes the bytes that cross the WebAssembly boundary.
//
// A frame has no field tags: both sides know the schema, and check at start-up that it is the same one.
// Numbers are little-endian.
//
//	bool, enum    one byte
//	int, float64  a float64, as JavaScript holds both
//	string        a uint32 length, then WTF-8 (UTF-8 that may also hold half a surrogate pair);
//	              in a reply, a string with such a half is the byte 0xff and then its JSON
//	struct        its fields in order
//	pointer       a bool, then the struct if true
//	slice         a uint32 count, then the items
//	event, effect one byte of index into All, then the struct
//
// Methods take pointers and are not inlined, so each field costs the module one call and no more code.
package frame

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

const (
	// LimitBytes is the size of the largest event frame.
	LimitBytes = 256 << 20

	maxInt = 1 << 53

	// Short strings share blocks. Small blocks bound what one surviving string keeps alive.
	blockBytes       = 1024
	shortStringBytes = 128
)

// ErrMalformed means that the bytes are not one event of this schema.
var ErrMalformed = errors.New("the frame is not an event of this version")

// Reader decodes frames, one at a time. After a fault every read gives zero, so only FinishFrame need be checked.
// The zero Reader is ready for StartFrame.
type Reader struct {
	data []byte
	// remainingBytes is how many bytes are unread, or -1 after a fault.
	remainingBytes int
	block          []byte
	usedBytes      int
}

// StartFrame begins a frame.
func (r *Reader) StartFrame(data []byte) {
	r.data, r.remainingBytes = data, len(data)
	if len(data) > LimitBytes {
		r.remainingBytes = -1
	}
}

// FinishFrame releases the frame, and reports whether it was well formed and was read to its end.
func (r *Reader) FinishFrame() error {
	left := r.remainingBytes
	r.data, r.remainingBytes = nil, 0
	if left != 0 {
		return ErrMalformed
	}
	return nil
}

// takeBytes returns the next size bytes, or nil if there are fewer. This is the only bounds check: a second
// one by the compiler would double the cost of a field in WebAssembly.
func (r *Reader) takeBytes(size int) unsafe.Pointer {
	if size > r.remainingBytes {
		r.remainingBytes = -1
		return nil
	}
	offset := len(r.data) - r.remainingBytes
	r.remainingBytes -= size
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(r.data)), offset)
}

// ReadChoice reads a byte that must be below count.
//
//go:noinline
func (r *Reader) ReadChoice(count int) uint8 {
	if p := (*uint8)(r.takeBytes(1)); p != nil && int(*p) < count {
		return *p
	}
	r.remainingBytes = -1
	return 0
}

// ReadBool reads a bool.
func (r *Reader) ReadBool() bool { return r.ReadChoice(2) == 1 }

// ReadFloat reads a float64.
//
//go:noinline
func (r *Reader) ReadFloat() float64 { return decodeFloat(r.takeBytes(8)) }

func decodeFloat(p unsafe.Pointer) float64 {
	if p == nil {
		return 0
	}
	return math.Float64frombits(binary.LittleEndian.Uint64((*[8]byte)(p)[:]))
}

// ReadInt reads a whole number within 2^53 of zero.
//
//go:noinline
func (r *Reader) ReadInt() int {
	number := decodeFloat(r.takeBytes(8))
	if number < -maxInt || number > maxInt || number != math.Trunc(number) {
		r.remainingBytes = -1
		return 0
	}
	return int(number)
}

// ReadCount reads how many items follow. It refuses more than the rest of the frame can hold at itemBytes
// each, so the caller may allocate that many.
//
//go:noinline
func (r *Reader) ReadCount(itemBytes int) int { return r.decodeCount(r.takeBytes(4), itemBytes) }

func (r *Reader) decodeCount(p unsafe.Pointer, itemBytes int) int {
	if p != nil {
		if count := int64(binary.LittleEndian.Uint32((*[4]byte)(p)[:])); count*int64(itemBytes) <= int64(r.remainingBytes) {
			return int(count)
		}
	}
	r.remainingBytes = -1
	return 0
}

// BorrowString reads a string that shares the frame's memory, and so is valid only as long as the frame is.
// Like CopyString, it expects *into to be empty.
//
//go:noinline
func (r *Reader) BorrowString(into *string) {
	if size := r.decodeCount(r.takeBytes(4), 1); size > 0 {
		*into = unsafe.String((*byte)(r.takeBytes(size)), size)
	}
}

// CopyString reads a string that outlives the frame.
//
//go:noinline
func (r *Reader) CopyString(into *string) {
	size := r.decodeCount(r.takeBytes(4), 1)
	if size == 0 {
		return
	}
	text := unsafe.Slice((*byte)(r.takeBytes(size)), size)
	if size > shortStringBytes {
		*into = string(text)
		return
	}
	if size > len(r.block)-r.usedBytes {
		r.block, r.usedBytes = make([]byte, blockBytes), 0
	}
	*into = unsafe.String(&r.block[r.usedBytes], size)
	r.usedBytes += copy(r.block[r.usedBytes:], text)
}
