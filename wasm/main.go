//go:build js && wasm

// Command wasm is the module that the npm package loads: one machine behind three exports.
package main

import (
	"unsafe"

	"github.com/turnkeep/turnkeep/bridge"
	"github.com/turnkeep/turnkeep/bridge/host"
)

// ReserveBuffer sizes the frame buffer.
//
//go:wasmexport reserve
func ReserveBuffer(size uint32) unsafe.Pointer { return host.ReserveBuffer(size) }

// StepFrame answers one frame.
//
//go:wasmexport step
func StepFrame(size uint32) unsafe.Pointer { return host.StepFrame(size) }

// RepeatToken offers a token that has only its text in the buffer.
//
//go:wasmexport repeat
func RepeatToken(size uint32, seq float64) bool { return core.RepeatToken(host.BorrowText(size), seq) }

var core = bridge.NewCore()

func main() { host.ServeFrames(bridge.SchemaHash, bridge.SchemaTable, core.HandleFrame) }
