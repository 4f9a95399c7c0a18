package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/record"
)

func TestARevisionIsOneGenerationAboveItsHighestParent(t *testing.T) {
	assert.Equal(t, "1:a", record.CreateRevision("a"))
	assert.Equal(t, "11:c", record.CreateRevision("c", "10:a", "9:b"))
}
