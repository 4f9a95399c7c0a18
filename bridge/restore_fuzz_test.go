package bridge_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/bridge"
	"github.com/turnkeep/turnkeep/bridge/frame"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/autohost"
	"github.com/turnkeep/turnkeep/state/sim/screen"
)

// valueGenerator fills any value from a fuzzer's bytes, with ids that collide and numbers at their limits.
type valueGenerator struct{ bytes []byte }

var (
	edgeCaseStrings = []string{
		"", "a", "b", "a1", "r1", "r2", "t", "t.1", "t.2", "gone", "turn-r1", "go on", "{}", "\xff", "1:t.1", "-9:x",
		"draft/", "moved/", "message/t.1/", "turn/r1/", "note/t.1/", "file/a/",
	}
	edgeCaseInts   = []int{0, 1, 2, 3, 99, 100, 101, -1, -2, 1 << 31, 1 << 53, -1 << 53}
	edgeCaseFloats = []float64{0, 1, 1.7e9, -1, 1e300, math.Inf(1), math.NaN()}
)

func (g *valueGenerator) drawIndex(n int) int {
	if len(g.bytes) == 0 {
		return 0
	}
	choice := int(g.bytes[0]) % n
	g.bytes = g.bytes[1:]
	return choice
}

func (g *valueGenerator) fillValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(edgeCaseStrings[g.drawIndex(len(edgeCaseStrings))])
	case reflect.Int:
		v.SetInt(int64(edgeCaseInts[g.drawIndex(len(edgeCaseInts))]))
	case reflect.Float64:
		v.SetFloat(edgeCaseFloats[g.drawIndex(len(edgeCaseFloats))])
	case reflect.Bool:
		v.SetBool(g.drawIndex(2) == 1)
	case reflect.Uint8:
		// The codec refuses a value that has no name.
		v.SetUint(uint64(g.drawIndex(len(v.Interface().(interface{ Names() []string }).Names()))))
	case reflect.Pointer:
		if g.drawIndex(4) == 1 || v.Type() == reflect.TypeFor[*record.Record]() && g.drawIndex(8) != 0 {
			v.Set(reflect.New(v.Type().Elem()))
			g.fillValue(v.Elem())
		}
	case reflect.Slice:
		for range g.drawIndex(4) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			g.fillValue(v.Index(v.Len() - 1))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				g.fillValue(value)
			}
		}
	}
}

// FuzzRestore restores arbitrary records, and then uses the machine. It must not panic, and every
// effect must be encodable and applicable to the screen.
func FuzzRestore(f *testing.F) {
	for seed := range 400 {
		bytes := make([]byte, 500)
		_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(bytes)
		f.Add(bytes)
	}
	f.Fuzz(func(t *testing.T, bytes []byte) {
		host, generator := autohost.New(t), valueGenerator{bytes}
		var page screen.Screen
		host.OnStep = func(e event.Event, effects []effect.Effect) {
			page.ApplyEffects(screen.GetInput(e), effects)
			var w frame.Writer
			for _, each := range effects {
				bridge.WriteEffect(&w, each)
			}
		}
		for round := 0; len(generator.bytes) > 0 && round < 8; round++ {
			restore := &event.Restore{}
			generator.fillValue(reflect.ValueOf(restore).Elem())
			for i := range restore.Records {
				restore.Records[i].Conversation = edgeCaseStrings[generator.drawIndex(4)]
			}
			host.SendEvent(restore)
			host.SendEvent(&event.TabClosed{Tab: "gone"})
			target := event.Address{Conversation: edgeCaseStrings[generator.drawIndex(4)]}
			host.SendEvent(&event.Open{Address: target})
			host.SendEvent(&event.Stream{Conversation: target.Conversation, Stream: "r1", Seq: generator.drawIndex(4), Text: "x"})
			host.SendEvent(&event.Edit{Address: target, Text: "typed"})
			message := host.SendEvent(&event.Hold{Address: target}).ID
			require.NotEmpty(t, message)
			host.SendEvent(&event.Note{Address: target, JSON: "{}"})
			host.SendEvent(&event.Stop{Address: target})
			host.SendEvent(&event.Resume{Address: target})
			for _, id := range page.IDs() {
				page.Conversation(id).Rows()
			}
		}
	})
}
