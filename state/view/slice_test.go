package view

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

func TestCountRequiredRows(t *testing.T) {
	loaded := effect.Frame{End: 4000}
	page, running := event.PlanPage{Count: 5000}, event.PlanPage{Count: 5000, Running: true}
	for name, tc := range map[string]struct {
		view     View
		page     event.PlanPage
		expected int
	}{
		"no turn":               {View{frame: loaded}, page, 0},
		"a few more rows":       {View{frame: loaded}, event.PlanPage{Count: 4010}, 11},
		"only a note":           {View{frame: loaded, localRows: []effect.Row{{Status: effect.Local, ID: "n", Before: 10}}}, page, 0},
		"a busy conversation":   {View{frame: effect.Frame{End: 4000, Busy: true}}, page, 1030},
		"a turn in the result":  {View{frame: loaded}, running, 1030},
		"a turn above the end":  {View{frame: loaded, localRows: []effect.Row{{Status: effect.Local, Before: 3000}}}, page, 2030},
		"a send":                {View{frame: loaded, localRows: []effect.Row{{Status: effect.Sending, ID: "m", Before: 4000}}}, page, 1030},
		"no row loaded":         {View{}, running, 1000},
		"a page above the turn": {View{frame: loaded}, event.PlanPage{Offset: 100, Count: 2000, Running: true}, 30},
		"a page below the turn": {View{frame: loaded}, event.PlanPage{Offset: 4500, Count: 100, Running: true}, 100},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.expected, tc.view.CountRequiredRows(&tc.page, false)) })
	}
}
