package evidence

import "strings"

// Request is the content of a call's arguments.
type Request struct {
	// Edits is nil for a dry run.
	Edits    []Edit
	IsDryRun bool
	// IsIncomplete means that the other fields may depend on the part of the text that was left out.
	IsIncomplete bool
}

// ReadRequest returns the edits that a call's arguments ask for.
func (t *Tool) ReadRequest(args Text) Request {
	if t == shellPatchTool {
		return readShellRequest(args)
	}
	o, more := openObject(args)
	if !more {
		return Request{Edits: ParsePatch(args.Head), IsIncomplete: args.Tail != ""}
	}
	var named, patched []Edit
	var mode string
	name := func(paths ...string) {
		for _, path := range paths {
			if path != "" {
				named = append(named, Edit{Action: t.Action, Path: path})
			}
		}
	}
	destinationFirst := false
	for maxBytes := unlimitedBytes; more; more = o.nextMember(maxBytes) {
		switch t.getStandardKey(o.key) {
		case "path", "file_path", "filePath", "notebook_path", "source":
			name(o.readString())
			name(o.readPaths()...)
		case "destination":
			destinationFirst = named == nil
			name(o.readString())
		case "paths", "edits":
			name(o.readPaths()...)
		case "patch", "patchText", "diff", "input":
			patched = append(patched, ParsePatch(o.readLines())...)
		case "mode":
			mode = o.readString()
		case "dryRun", "dry_run":
			if o.hasLiteral("true") {
				return Request{IsDryRun: true, IsIncomplete: o.isIncomplete}
			}
		case "content", "old_string", "new_string", "oldString", "newString", "new_source":
			// These are most of a transcript's bytes, so they are not scanned once the file is known.
			if named != nil && mode != "patch" && t.Action != Move {
				maxBytes = maxSkippedBytes
			}
		}
	}
	return Request{Edits: t.selectEdits(named, patched, mode, destinationFirst), IsIncomplete: o.isIncomplete}
}

func (t *Tool) selectEdits(named, patched []Edit, mode string, destinationFirst bool) []Edit {
	switch {
	case t.Action == Move && len(named) != 2:
		return nil
	case t.Action == Move && destinationFirst:
		return []Edit{{Action: Move, Path: named[0].Path, From: named[1].Path}}
	case t.Action == Move:
		return []Edit{{Action: Move, Path: named[1].Path, From: named[0].Path}}
	case mode == "replace":
		return named
	case mode == "patch" && patched != nil:
		return patched
	}
	return append(named, patched...)
}

// getStandardKey maps the name of a declared tool's argument to that of the built-in tools, or to "" to skip it.
func (t *Tool) getStandardKey(key string) string {
	switch {
	case t.PathArgument == "", key == "dryRun", key == "dry_run":
		return key
	case key == t.PathArgument && t.Action == Move:
		return "destination"
	case key == t.PathArgument, key == t.FromArgument && t.Action == Move:
		return "path"
	}
	return ""
}

// readShellRequest returns the edits of a shell call whose command is apply_patch, as an argument list or a script.
func readShellRequest(args Text) Request {
	var edits []Edit
	var directory string
	o, more := openObject(args)
	for ; more; more = o.nextMember(unlimitedBytes) {
		switch o.key {
		case "workdir", "working_directory":
			directory = o.readString()
		case "command", "cmd":
			words := o.readPaths()
			if words == nil {
				words = []string{o.readLines()}
			}
			if script := words[len(words)-1]; isPatchCommand(words[0]) || isPatchCommand(script) {
				edits = ParsePatch(script)
			}
		}
	}
	for i := range edits {
		edits[i].Path, edits[i].From = joinPath(directory, edits[i].Path), joinPath(directory, edits[i].From)
	}
	return Request{Edits: edits, IsIncomplete: o.isIncomplete}
}

func isPatchCommand(command string) bool {
	command = skipSpace(command)
	return strings.HasPrefix(command, "apply_patch") || strings.HasPrefix(command, "applypatch")
}

// joinPath returns path as it is if it is empty or absolute, or if there is no directory.
func joinPath(directory, path string) string {
	if directory == "" || path == "" || path[0] == '/' || strings.HasPrefix(path[1:], ":") {
		return path
	}
	return directory + "/" + path
}
