package artifact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/artifact"
)

var listedTurn = artifact.Interval{StartedAt: 100, EndedAt: 200}

func TestAListingShowsOnlyWhatChangedDuringTheTurn(t *testing.T) {
	var index artifact.Index
	index.SetWorkspace("/w")
	index.PutChanges(artifact.Position{}, &artifact.Changes{Written: []string{"kept", "gone", "unlisted/file"}})
	changes := index.FindChanges(&artifact.Listing{
		Files: []artifact.ListedFile{
			{Path: "kept", ModifiedAt: 99.5}, {Path: "first", ModifiedAt: 100}, {Path: "last", ModifiedAt: 200.9}, {Path: "later", ModifiedAt: 202},
		},
		Directories: []string{""},
	}, listedTurn)
	assert.Equal(t, artifact.Changes{Written: []string{"first", "last"}, Deleted: []string{"gone"}}, changes)

	index.PutChanges(artifact.Position{Row: 1}, &changes)
	gone := index.ListItems()[1]
	assert.Equal(t, []any{"gone", artifact.Deleted, "workspace"}, []any{gone.Path, gone.Status, gone.Source})
}

func TestAListingShowsNothingThatAnotherConversationMayHaveWritten(t *testing.T) {
	var index artifact.Index
	index.SetWorkspace("/w/app")
	for neighbour, expectedCount := range map[artifact.Neighbour]int{
		{Workspace: "/w/app", IsRunning: true}:     0,
		{Workspace: "/w/app", ActiveAt: 150}:       0,
		{Workspace: "/w", ActiveAt: 150}:           0,
		{Workspace: "/w/app/src", ActiveAt: 150}:   0,
		{Workspace: "", ActiveAt: 150}:             0,
		{Workspace: "/w/app", ActiveAt: 50}:        1,
		{Workspace: "/w/app-2", IsRunning: true}:   1,
		{Workspace: "/elsewhere", IsRunning: true}: 1,
	} {
		listing := artifact.Listing{Files: []artifact.ListedFile{{Path: "a", ModifiedAt: 150}}, Neighbours: []artifact.Neighbour{neighbour}}
		assert.Len(t, index.FindChanges(&listing, listedTurn).Written, expectedCount, "%+v", neighbour)
	}
}
