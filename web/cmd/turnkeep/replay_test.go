package main

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/bridge"
	"github.com/turnkeep/turnkeep/state/event"
)

const traceHeader = traceMagic + bridge.SchemaHash + "\n"

func encodeTrace(events ...event.Event) string {
	trace := []byte(traceHeader)
	for _, e := range events {
		frame := bridge.EncodeEvent(e)
		trace = append(binary.LittleEndian.AppendUint32(trace, uint32(len(frame))), frame...)
	}
	return string(trace)
}

func replayTrace(t *testing.T, trace string) (string, error) {
	path := filepath.Join(t.TempDir(), "turnkeep.trace")
	require.NoError(t, os.WriteFile(path, []byte(trace), 0o600))
	var out strings.Builder
	err := runCommand(newParser(t.Context(), nil, &out), []string{"replay", path})
	return out.String(), err
}

var sendEvents = []event.Event{&event.Configure{Tab: "a"}, &event.Edit{Text: "private"}, &event.Hold{}}

const custodyLine = "3 conversation 1: custody taken\n"

func TestReplayPrintsDecisionsRefusalsAndRestarts(t *testing.T) {
	out, err := replayTrace(t, encodeTrace(append(sendEvents,
		&event.Hold{}, &event.Configure{Tab: "b"}, &event.Edit{Text: "again"}, &event.Hold{})...))
	require.NoError(t, err)
	assert.Equal(t, custodyLine+
		"refused *event.Hold (empty): \"there is nothing to send\"\n"+
		"the core restarted\n"+custodyLine, out)
}

func TestReplayRejectsInvalidFiles(t *testing.T) {
	validTrace := encodeTrace(sendEvents...)
	for name, c := range map[string]struct{ trace, expectedOutput, expectedError string }{
		"empty":                 {"", "", "not a trace"},
		"not a trace":           {"{\"a\":1}\n", "", "not a trace"},
		"another version":       {traceMagic + "0123\n", "", `schema "0123" and this build has "` + bridge.SchemaHash},
		"saved as text":         {strings.Replace(validTrace, "\n", "\r\n", 1), "", "saved as text"},
		"truncated in header":   {traceHeader[:20], "", "truncated in its first line"},
		"only a header":         {traceHeader, "", "before its first frame"},
		"truncated in a length": {validTrace + "\x09\x00", custodyLine, "truncated or damaged in frame 4"},
		"truncated in a frame":  {validTrace + "\xff\xff\xff\xffx", custodyLine, "truncated or damaged in frame 4"},
		"malformed frame":       {validTrace + "\x01\x00\x00\x00\xfe", custodyLine, "the trace is damaged"},
		"over the limit":        {validTrace + strings.Repeat("x", maxTraceMB<<20), "", "128 MB"},
	} {
		out, err := replayTrace(t, c.trace)
		assert.ErrorContains(t, err, c.expectedError, name)
		assert.Equal(t, c.expectedOutput, out, name)
	}
}
