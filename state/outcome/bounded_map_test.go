package outcome

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBoundedMapEvictsItsOldestKey(t *testing.T) {
	var m boundedMap[int]
	for i := range MaxRemembered + 2 {
		m.setValue(strconv.Itoa(i), 0)
		m.setValue(strconv.Itoa(i), i)
	}
	assert.Len(t, m.values, MaxRemembered)
	assert.False(t, m.hasKey("1"))
	assert.Equal(t, 2, m.values["2"])
}
