package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var scalars = map[kind]string{kindText: "string", kindBool: "boolean", kindInt: "number", kindFloat: "number"}

// GenerateTypeScript returns the types, and the hash that a module must have to match them.
func (s *Schema) GenerateTypeScript() []byte {
	var out strings.Builder
	out.WriteString("// biome-ignore-all format: generated\n" + header)
	for _, n := range s.listNested() {
		if n.kind == kindEnum {
			fmt.Fprintf(&out, "export type %s = %s;\n\n", n.getName(), quoteNames(n.names, " | "))
			continue
		}
		if slices.Contains(s.effects.nested, n) {
			fmt.Fprintf(&out, "export interface %s {\n%s}\n\n", n.getName(), s.formatProperties(n, false, "  "))
		}
		if slices.Contains(s.events.nested, n) {
			fmt.Fprintf(&out, "export interface %s {\n%s}\n\n", s.formatType(n, true), s.formatProperties(n, true, "  "))
		}
	}
	out.WriteString(s.formatUnion("CoreEvent", s.events, true) + s.formatUnion("CoreEffect", s.effects, false))
	fmt.Fprintf(&out, "export const schema = { hash: '%s' };\n", s.computeHash())
	return []byte(out.String())
}

func (s *Schema) listNested() []*node {
	all := slices.Clone(s.events.nested)
	for _, n := range s.effects.nested {
		if !slices.Contains(all, n) {
			all = append(all, n)
		}
	}
	return all
}

func (s *Schema) formatUnion(name string, u union, input bool) string {
	var out strings.Builder
	fmt.Fprintf(&out, "export type %s =", name)
	for _, n := range u.members {
		const indent = "      "
		fmt.Fprintf(&out, "\n  | {\n%stype: '%s';\n%s    }", indent, toLowerCamel(n.goType.Name()), s.formatProperties(n, input, indent))
	}
	return out.String() + ";\n\n"
}

func (s *Schema) formatProperties(n *node, input bool, indent string) string {
	var out strings.Builder
	for _, f := range n.fields {
		if t := s.formatType(f.node, input); input {
			fmt.Fprintf(&out, "%s%s?: %s | null | undefined;\n", indent, f.name, strings.TrimSuffix(t, " | null"))
		} else {
			fmt.Fprintf(&out, "%s%s: %s;\n", indent, f.name, t)
		}
	}
	return out.String()
}

// formatType names a type as events hold it (input), or as effects do. A struct that both hold has two
// forms, and the one with optional fields ends in Input.
func (s *Schema) formatType(n *node, input bool) string {
	switch n.kind {
	case kindEnum, kindStruct:
		if input && n.kind == kindStruct && slices.Contains(s.effects.nested, n) {
			return n.getName() + "Input"
		}
		return n.getName()
	case kindPointer:
		return s.formatType(n.item, input) + " | null"
	case kindSlice:
		item := s.formatType(n.item, input)
		if n.item.item != nil {
			item = "(" + item + ")"
		}
		if input {
			return "readonly " + item + "[]"
		}
		return item + "[]"
	}
	return scalars[n.kind]
}

func quoteNames(names []string, separator string) string {
	var all []string
	for _, name := range names {
		escaped := strconv.Quote(name)
		all = append(all, "'"+strings.ReplaceAll(escaped[1:len(escaped)-1], "'", `\'`)+"'")
	}
	return strings.Join(all, separator)
}
