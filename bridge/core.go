// Package bridge connects frames to the state machine, in the module and natively.
package bridge

//go:generate go run ./gen

import (
	"errors"

	"github.com/turnkeep/turnkeep/bridge/frame"
	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

// Core is a machine that is driven by frames.
type Core struct {
	machine *state.Machine
	reader  frame.Reader
	// stream is reused, so that a token allocates nothing.
	stream event.Stream
}

// NewCore returns a core with an empty machine.
func NewCore() *Core { return &Core{machine: state.New()} }

// HandleFrame steps the machine with one event frame, and writes its effects or its refusal.
func (c *Core) HandleFrame(request []byte, reply *frame.Writer) {
	effects, err := c.stepFrame(request)
	if err != nil {
		refusal, isRefusal := errors.AsType[*state.Error](err)
		if !isRefusal {
			refusal = &state.Error{Code: "bad-frame", Message: err.Error()}
		}
		reply.WriteRefusal(refusal.Code, refusal.Message)
		return
	}
	reply.BeginEffects(len(effects))
	for _, each := range effects {
		WriteEffect(reply, each)
	}
}

// RepeatToken is state.Machine.RepeatToken, for a sequence number as JavaScript holds it.
func (c *Core) RepeatToken(text string, seq float64) bool {
	return seq == float64(int(seq)) && c.machine.RepeatToken(text, int(seq))
}

func (c *Core) stepFrame(request []byte) ([]effect.Effect, error) {
	decoded, err := c.decodeFrame(request)
	if err != nil {
		return nil, err
	}
	return c.machine.Step(decoded)
}

func (c *Core) decodeFrame(request []byte) (event.Event, error) {
	const streamIndex = 0 // in event.All
	if len(request) == 0 || request[0] != streamIndex {
		return DecodeEvent(&c.reader, request)
	}
	c.stream = event.Stream{}
	c.reader.StartFrame(request[1:])
	readEventStream(&c.reader, &c.stream)
	return &c.stream, c.reader.FinishFrame()
}

// EncodeEvent returns the frame that the bridge would send for an event.
func EncodeEvent(e event.Event) []byte {
	var w frame.Writer
	WriteEvent(&w, e)
	return w.Bytes
}
