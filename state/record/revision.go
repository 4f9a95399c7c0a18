package record

import (
	"strconv"
	"strings"
)

// CreateRevision makes a revision from a unique id. Its generation is above that of all its parents.
func CreateRevision(id string, parents ...string) string {
	highest := 0
	for _, parent := range parents {
		highest = max(highest, GetGeneration(parent))
	}
	return strconv.Itoa(highest+1) + ":" + id
}

// GetGeneration returns the counter that a revision begins with, or zero.
func GetGeneration(revision string) int {
	count, _, _ := strings.Cut(revision, ":")
	n, _ := strconv.Atoi(count)
	return n
}
