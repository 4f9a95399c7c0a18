package artifact_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/turnkeep/turnkeep/state/artifact"
)

// generateHistory returns turns of four rows, 1.5 KB a row on average: two calls and their results.
func generateHistory(rows, files int, writeArgs, output string) []artifact.Row {
	code := strings.Repeat(`\tif err := run(ctx, \"step\"); err != nil {\n\t\treturn fmt.Errorf(msg, err)\n\t}\n`, 35)
	var all []artifact.Row
	for i := 0; len(all) < rows; i++ {
		path, id := fmt.Sprintf("src/pkg%d/file%d.go", i%files%20, i%files), fmt.Sprintf("call_%020d", i)
		all = append(all,
			artifact.Row{Text: "Writing it now.", Calls: []artifact.Call{{ID: id, Name: "write_file", Args: fmt.Sprintf(writeArgs, path, code)}}},
			artifact.Row{IsResult: true, ResultOf: id, Text: `{"bytes_written": 2870, "dirs_created": false}`},
			artifact.Row{Calls: []artifact.Call{{ID: id + "b", Name: "terminal", Args: `{"command": "go test ./..."}`}}},
			artifact.Row{IsResult: true, ResultOf: id + "b", Text: fmt.Sprintf(output, code)},
		)
	}
	return all
}

const (
	pathFirst    = `{"path": "%s", "content": "%s"}`
	contentFirst = `{"content": "%[2]s", "path": "%[1]s"}`
	jsonOutput   = `{"output": "%s", "exit_code": 0, "error": null}`
)

func BenchmarkCold(b *testing.B) {
	reverse := func(order []int) { slices.Reverse(order) }
	shuffle := func(order []int) { copy(order, rand.New(rand.NewPCG(1, 2)).Perm(len(order))) }
	for _, shape := range []struct {
		name    string
		files   int
		args    string
		output  string
		arrange func([]int)
		page    int
	}{
		{"in order", 500, pathFirst, jsonOutput, nil, 10_000},
		{"plain results", 500, pathFirst, "%s", nil, 10_000},
		{"content first", 500, contentFirst, jsonOutput, nil, 10_000},
		{"reversed", 500, pathFirst, jsonOutput, reverse, 10_000},
		{"shuffled", 500, pathFirst, jsonOutput, shuffle, 10_000},
		{"reversed pages", 500, pathFirst, jsonOutput, reverse, 100},
		{"reversed pages of one file", 1, pathFirst, jsonOutput, reverse, 100},
	} {
		order := make([]int, 10_000)
		for i := range order {
			order[i] = i
		}
		if shape.arrange != nil {
			shape.arrange(order)
		}
		b.Run(shape.name, func(b *testing.B) {
			rows := generateHistory(len(order), shape.files, shape.args, shape.output)
			b.ReportAllocs()
			for b.Loop() {
				var x artifact.Index
				x.SetWorkspace("/w/app")
				for page := range slices.Chunk(order, shape.page) {
					for _, i := range page {
						x.PutRow(artifact.Position{Row: i}, rows[i])
					}
					x.TakeChanges()
				}
			}
		})
	}
}

func BenchmarkOneMoreRow(b *testing.B) {
	for _, size := range []struct{ rows, files int }{{12, 3}, {10_000, 500}, {10_000, 1}} {
		rows := generateHistory(size.rows, size.files, pathFirst, jsonOutput)
		b.Run(fmt.Sprintf("%d rows, %d files", size.rows, size.files), func(b *testing.B) {
			var x artifact.Index
			for i, row := range rows {
				x.PutRow(artifact.Position{Row: i}, row)
			}
			x.TakeChanges()
			for i := 0; b.Loop(); i = (i + 1) % 64 {
				if i == 0 {
					x.TruncateRows(len(rows))
				}
				x.PutRow(artifact.Position{Row: len(rows) + i}, rows[i%4])
				x.TakeChanges()
			}
		})
	}
}
