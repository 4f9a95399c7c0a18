package record

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResolveFilesReplacesOnlyDescriptors(t *testing.T) {
	local, otherCopy, descriptor, unknown := File{ID: "1", Name: "a"}, File{ID: "2", Name: "a"}, File{Name: "a"}, File{Name: "c"}
	assert.Equal(t, []File{local, otherCopy, unknown}, ResolveFiles([]File{descriptor, otherCopy, unknown}, []File{local}))
}
