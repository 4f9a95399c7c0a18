package todo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/todo"
)

func TestTheLatestListIsShownOnce(t *testing.T) {
	var list todo.List
	takeChanges := func(live string) []any {
		json, isChanged := list.TakeChanges(live)
		return []any{json, isChanged}
	}
	list.SetStored("[2]", 2)
	list.SetStored("[1]", 1)
	assert.Equal(t, []any{"[2]", true}, takeChanges(""))
	assert.Equal(t, []any{"[2]", false}, takeChanges(""))
	assert.Equal(t, []any{"[3]", true}, takeChanges("[3]"))
	assert.Equal(t, []any{"[2]", true}, takeChanges(""))
}
