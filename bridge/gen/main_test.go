package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreUpToDate(t *testing.T) {
	files, err := generateFiles()
	require.NoError(t, err)
	for path, expected := range files {
		actual, err := os.ReadFile(filepath.Join("..", path))
		require.NoError(t, err)
		assert.Empty(t, cmp.Diff(string(expected), string(actual)), "%s is out of date: run go generate ./bridge/...", path)
	}
}
