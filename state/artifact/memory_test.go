package artifact

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRemovedRowsRetainNoMemory(t *testing.T) {
	var x Index
	for i := range 300 {
		x.PutRow(Position{Row: i}, Row{Calls: []Call{{Name: "write_file", Args: `{"path": "f` + strconv.Itoa(i) + `"}`}}})
	}
	x.TakeChanges()
	x.TruncateRows(0)
	_, removed := x.TakeChanges()
	assert.Len(t, removed, 300)
	assert.Empty(t, x.files.byPath)
	assert.Empty(t, x.rows.chunks)
}

func TestChunksStayBounded(t *testing.T) {
	sizes := func(row func(i int) int) (sizes []int) {
		var x Index
		for i := range 2 * chunkRows {
			x.PutRow(Position{Row: row(i)}, Row{})
		}
		for _, slots := range x.rows.chunks {
			sizes = append(sizes, len(slots))
		}
		return sizes
	}
	assert.Equal(t, []int{128, 128}, sizes(func(i int) int { return i }))
	assert.Equal(t, []int{128, 128}, sizes(func(i int) int { return -i }))
}
