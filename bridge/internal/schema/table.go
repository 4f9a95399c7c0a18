package schema

import (
	"encoding/json"
	"strings"
)

// shape is the bridge's Shape: see src/module/shape.ts.
type shape struct {
	Kind      kind     `json:"kind"`
	ZeroBytes int      `json:"zeroBytes"`
	Names     []string `json:"names"`
	Parts     []shape  `json:"parts"`
}

// formatTable describes every frame as JSON, for the bridge's codec.
func (s *Schema) formatTable() string {
	return "[" + s.events.formatTable() + ",\n" + s.effects.formatTable() + "]"
}

// formatTable is that of an enum, with the struct that follows each name, one to a line.
func (u union) formatTable() string {
	var names, parts []string
	for _, n := range u.members {
		names, parts = append(names, toLowerCamel(n.goType.Name())), append(parts, "\n"+toJSON(n.getShape()))
	}
	return `{"names":` + toJSON(names) + `,"parts":[` + strings.Join(parts, ",") + "]}"
}

func (n *node) getShape() shape {
	s := shape{Kind: n.kind, ZeroBytes: n.getMinBytes(), Names: append([]string{}, n.names...), Parts: []shape{}}
	for _, f := range n.fields {
		s.Names, s.Parts = append(s.Names, f.name), append(s.Parts, f.node.getShape())
	}
	if n.item != nil {
		s.Parts = append(s.Parts, n.item.getShape())
	}
	return s
}

// toJSON escapes backticks, so that the table can stand in a raw string.
func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "`", `\u0060`)
}
