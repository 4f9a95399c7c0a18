package artifact

import (
	"errors"
	"strconv"

	"github.com/turnkeep/turnkeep/state/artifact/evidence"
)

// ToolDeclaration describes one of the host's own file tools.
type ToolDeclaration = evidence.Tool

// ToolSet holds the declared tools. The zero value declares none.
type ToolSet = evidence.ToolSet

// NewToolSet validates declarations, and keeps them.
func NewToolSet(declarations []ToolDeclaration) (ToolSet, error) {
	for i, tool := range declarations {
		var problem string
		switch {
		case tool.Name == "":
			problem = "name must not be empty"
		case tool.Action == evidence.Move && (tool.PathArgument == "") != (tool.FromArgument == ""):
			problem = "a move needs both pathArgument and fromArgument, or neither"
		case tool.Action != evidence.Move && tool.FromArgument != "":
			problem = "fromArgument needs the action 'move'"
		default:
			continue
		}
		return nil, errors.New("fileTools[" + strconv.Itoa(i) + "]: " + problem)
	}
	return declarations, nil
}
