package schema

import (
	"fmt"
	"go/format"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// goFile collects generated functions and the packages that they name.
type goFile struct {
	body    strings.Builder
	imports map[string]bool
}

// GenerateGo returns the source of the Go codec, as a file of package pkg.
func (s *Schema) GenerateGo(pkg string) ([]byte, error) {
	g := &goFile{imports: map[string]bool{"github.com/turnkeep/turnkeep/bridge/frame": true}}
	g.writeLine("// SchemaHash names this version of the events and effects.\nconst SchemaHash = %q\n", s.computeHash())
	g.writeLine("// SchemaTable tells the bridge how to read and write them.\nconst SchemaTable = `%s`\n", s.formatTable())
	g.writeDecoder(s.events)
	g.writeEncoder("Event", s.events)
	g.writeEncoder("Effect", s.effects)
	for _, n := range listStructs(s.events) {
		g.writeLine("func read%s(r *frame.Reader, v *%s) {", n.getName(), g.getTypeName(n.goType))
		for _, f := range n.fields {
			g.writeFieldRead(f.node, "v"+f.selector, f.borrowed, 0)
		}
		g.writeLine("}\n")
	}
	for _, n := range listStructs(s.events, s.effects) {
		g.writeLine("func write%s(w *frame.Writer, v *%s) {", n.getName(), g.getTypeName(n.goType))
		for _, f := range n.fields {
			g.writeFieldWrite(f.node, "v"+f.selector, 0)
		}
		g.writeLine("}\n")
	}
	imports := strings.Join(slices.Sorted(maps.Keys(g.imports)), "\"\n\"")
	return format.Source(fmt.Appendf(nil, "%spackage %s\n\nimport (\n\"%s\"\n)\n\n%s", header, pkg, imports, &g.body))
}

func listStructs(unions ...union) (all []*node) {
	for _, u := range unions {
		for _, n := range slices.Concat(u.members, u.nested) {
			if n.kind == kindStruct && !slices.Contains(all, n) {
				all = append(all, n)
			}
		}
	}
	return all
}

func (g *goFile) writeLine(layout string, args ...any) { fmt.Fprintf(&g.body, layout+"\n", args...) }

func (g *goFile) getTypeName(t reflect.Type) string {
	named := t
	for named.Name() == "" {
		named = named.Elem()
	}
	if named.PkgPath() != "" {
		g.imports[named.PkgPath()] = true
	}
	return t.String()
}

func (g *goFile) writeDecoder(events union) {
	g.writeLine("// DecodeEvent reads one event frame. Borrowed strings in the event share the memory of data.")
	g.writeLine("func DecodeEvent(r *frame.Reader, data []byte) (e %s, err error) {", g.getTypeName(events.goType))
	g.writeLine("r.StartFrame(data)\nswitch r.ReadChoice(%d) {", len(events.members))
	for i, n := range events.members {
		g.writeLine("case %d:\nv := new(%s)\nread%s(r, v)\ne = v", i, g.getTypeName(n.goType), n.getName())
	}
	g.writeLine("}\nif err := r.FinishFrame(); err != nil {\nreturn nil, err\n}\nreturn e, nil\n}\n")
}

func (g *goFile) writeEncoder(noun string, u union) {
	g.writeLine("// Write%s appends one %s to a frame.", noun, strings.ToLower(noun))
	g.writeLine("func Write%s(w *frame.Writer, e %s) {\nswitch v := e.(type) {", noun, g.getTypeName(u.goType))
	for i, n := range u.members {
		g.writeLine("case *%s:\nw.WriteChoice(%d, %d)\nwrite%s(w, v)", g.getTypeName(n.goType), i, len(u.members), n.getName())
	}
	g.writeLine("default:\npanic(\"an %s is missing from All\")\n}\n}\n", strings.ToLower(noun))
}

func (g *goFile) writeFieldRead(n *node, target string, borrowed bool, depth int) {
	assign := func(call string) { g.writeLine("%s = %s(%s)", target, g.getTypeName(n.goType), call) }
	switch n.kind {
	case kindText:
		method := "CopyString"
		if borrowed {
			method = "BorrowString"
		}
		g.writeLine("r.%s((*string)(&%s))", method, target)
	case kindBool:
		assign("r.ReadBool()")
	case kindInt:
		assign("r.ReadInt()")
	case kindFloat:
		assign("r.ReadFloat()")
	case kindEnum:
		assign(fmt.Sprintf("r.ReadChoice(%d)", len(n.names)))
	case kindStruct:
		g.writeLine("read%s(r, &%s)", n.getName(), target)
	case kindPointer:
		g.writeLine("if r.ReadBool() {\n%s = new(%s)\nread%s(r, %[1]s)\n}", target, g.getTypeName(n.item.goType), n.item.getName())
	case kindSlice:
		g.writeLine("if n := r.ReadCount(%d); n > 0 {\n%s = make(%s, n)", n.item.getMinBytes(), target, g.getTypeName(n.goType))
		g.writeLine("for i%d := range n {", depth)
		g.writeFieldRead(n.item, fmt.Sprintf("%s[i%d]", target, depth), borrowed, depth+1)
		g.writeLine("}\n}")
	}
}

func (g *goFile) writeFieldWrite(n *node, target string, depth int) {
	switch n.kind {
	case kindText:
		g.writeLine("w.WriteString(string(%s))", target)
	case kindBool:
		g.writeLine("w.WriteBool(bool(%s))", target)
	case kindInt:
		g.writeLine("w.WriteInt(int(%s))", target)
	case kindFloat:
		g.writeLine("w.WriteFloat(float64(%s))", target)
	case kindEnum:
		g.writeLine("w.WriteChoice(uint8(%s), %d)", target, len(n.names))
	case kindStruct:
		g.writeLine("write%s(w, &%s)", n.getName(), target)
	case kindPointer:
		g.writeLine("w.WriteBool(%s != nil)\nif %[1]s != nil {\nwrite%s(w, %[1]s)\n}", target, n.item.getName())
	case kindSlice:
		g.writeLine("w.WriteCount(len(%s))\nfor i%d := range %[1]s {", target, depth)
		g.writeFieldWrite(n.item, fmt.Sprintf("%s[i%d]", target, depth), depth+1)
		g.writeLine("}")
	}
}
