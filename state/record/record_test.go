package record_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/record"
)

func TestADescriptorIsNameSizeTypeAndTime(t *testing.T) {
	file := record.File{ID: "1", Name: "a", Type: "text/plain", Size: 1, LastModified: 1}
	for name, test := range map[string]struct {
		change func(*record.File)
		same   bool
	}{
		"handle": {func(f *record.File) { f.ID, f.Receipt = "", "uploaded" }, true},
		"name":   {func(f *record.File) { f.Name = "b" }, false},
		"size":   {func(f *record.File) { f.Size++ }, false},
		"type":   {func(f *record.File) { f.Type = "" }, false},
		"time":   {func(f *record.File) { f.LastModified++ }, false},
	} {
		other := file
		test.change(&other)
		assert.Equal(t, test.same, record.Content{Files: []record.File{file}}.Equal(record.Content{Files: []record.File{other}}), name)
	}
	assert.False(t, record.Content{Text: "a"}.Equal(record.Content{Text: "a "}))
}

func TestWhitespaceAndFilesAreNotEmpty(t *testing.T) {
	assert.True(t, record.Content{}.IsEmpty())
	assert.False(t, record.Content{Text: " "}.IsEmpty())
	assert.False(t, record.Content{Files: []record.File{{}}}.IsEmpty())
}
