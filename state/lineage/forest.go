// Package lineage decides which sessions are one conversation and how conversations nest.
//
// It owns no state. Every request is a pure function of its rows, and results name rows by index so that the
// caller keeps its own objects. Nothing recurses on the depth of a chain.
package lineage

// None is the index of a missing row.
const None = -1

// sortTopologically orders rows so that each follows its parent. It breaks every cycle in parents,
// in place, at the cycle's first row.
func sortTopologically(parents []int) []int {
	const visiting, sorted = 1, 2
	seen := make([]uint8, len(parents))
	order := make([]int, 0, len(parents))
	var path []int
	for start := 0; start < len(parents); {
		if parent := parents[start]; seen[start] == 0 && (parent == None || seen[parent] == sorted) {
			seen[start] = sorted
			order = append(order, start)
		}
		if seen[start] == sorted {
			start++
			continue
		}
		row := start
		for path = path[:0]; row != None && seen[row] == 0; row = parents[row] {
			seen[row] = visiting
			path = append(path, row)
		}
		if row != None && seen[row] == visiting {
			first := row
			for next := parents[row]; next != row; next = parents[next] {
				first = min(first, next)
			}
			parents[first] = None
			for _, visited := range path {
				seen[visited] = 0
			}
			continue
		}
		for i := len(path) - 1; i >= 0; i-- {
			seen[path[i]] = sorted
			order = append(order, path[i])
		}
		start++
	}
	return order
}

// member is a value and the index of the group that it belongs to.
type member struct{ group, value int }

// groupMembers lists each group's values in their order. The lists share one allocation.
func groupMembers(members []member, groupCount int) [][]int {
	ends := make([]int, groupCount+1)
	for _, m := range members {
		ends[m.group+1]++
	}
	for group := range groupCount {
		ends[group+1] += ends[group]
	}
	values := make([]int, len(members))
	for _, m := range members {
		values[ends[m.group]] = m.value
		ends[m.group]++
	}
	groups, start := make([][]int, groupCount), 0
	for group := range groups {
		groups[group], start = values[start:ends[group]:ends[group]], ends[group]
	}
	return groups
}

// nameIndex finds a row by a name such as its id. The empty name finds nothing.
type nameIndex map[string]int

func (x nameIndex) findRow(name string) int {
	if name == "" {
		return None
	}
	if row, ok := x[name]; ok {
		return row
	}
	return None
}

// addRow keeps the first row given for a name.
func (x nameIndex) addRow(name string, row int) {
	if x.findRow(name) == None {
		x[name] = row
	}
}

func newIndexSlice(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = None
	}
	return rows
}
