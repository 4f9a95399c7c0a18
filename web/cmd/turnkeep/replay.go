package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/turnkeep/turnkeep/bridge"
	"github.com/turnkeep/turnkeep/state"
)

const (
	traceMagic = "turnkeep-trace "
	// maxTraceMB is the size at which the status panel stops recording.
	maxTraceMB = 128
)

type replayCommand struct {
	File string `arg:"" help:"A trace downloaded from the Turnkeep status panel."`
}

func (c *replayCommand) Run(out io.Writer) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // The file is read-only.
	trace, err := io.ReadAll(io.LimitReader(file, maxTraceMB<<20+1))
	if err != nil {
		return err
	}
	// The complete frames of a truncated trace are still replayed.
	frames, splitErr := splitTrace(trace)
	if err := errors.Join(printDecisions(out, frames), splitErr); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return nil
}

func splitTrace(trace []byte) ([][]byte, error) {
	header, rest, hasHeaderEnd := bytes.Cut(trace, []byte("\n"))
	schema, isTrace := bytes.CutPrefix(header, []byte(traceMagic))
	switch {
	case !isTrace:
		return nil, fmt.Errorf("not a trace: it does not begin with %q; use the unmodified download from the status panel", traceMagic)
	case len(trace) > maxTraceMB<<20:
		return nil, fmt.Errorf("the file exceeds the trace size limit of %d MB", maxTraceMB)
	case !hasHeaderEnd:
		return nil, errors.New("the trace is truncated in its first line")
	case string(bytes.TrimSpace(schema)) != bridge.SchemaHash:
		return nil, fmt.Errorf("the trace has schema %.32q and this build has %q; replay it with the version that recorded it", schema, bridge.SchemaHash)
	case string(schema) != bridge.SchemaHash:
		return nil, errors.New("the trace was saved as text, which changed its bytes; use the unmodified download from the status panel")
	case len(rest) == 0:
		return nil, errors.New("the trace is truncated before its first frame")
	}
	var frames [][]byte
	for len(rest) > 0 {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
			return frames, fmt.Errorf("the trace is truncated or damaged in frame %d, at byte %d", len(frames)+1, len(trace)-len(rest))
		}
		end := 4 + int(binary.LittleEndian.Uint32(rest))
		frames, rest = append(frames, rest[4:end]), rest[end:]
	}
	return frames, nil
}

// printDecisions writes decisions as the status panel shows them.
func printDecisions(out io.Writer, frames [][]byte) error {
	// A bufio.Writer keeps its first error for Flush.
	lines := bufio.NewWriter(out)
	var failure error
	for step := range bridge.ReplayFrames(slices.Values(frames)) {
		if step.Restarted {
			_, _ = fmt.Fprintln(lines, "the core restarted")
		}
		for _, d := range step.Decisions {
			_, _ = fmt.Fprintf(lines, "%d conversation %d: %s\n", d.Moment, d.Conversation, d.Description)
		}
		if step.Err == nil {
			continue
		}
		refusal, isRefusal := errors.AsType[*state.Error](step.Err)
		if !isRefusal {
			failure = fmt.Errorf("the trace is damaged: %w", step.Err)
			break
		}
		_, _ = fmt.Fprintf(lines, "refused %T (%s): %q\n", step.Event, refusal.Code, refusal.Message)
		if refusal.Code == "trap" {
			failure = errors.New("the core panicked")
		}
	}
	return errors.Join(failure, lines.Flush())
}
