// Package workspace gives every spelling of a file one path. It reads text only, never a disk.
package workspace

import (
	"path"
	"strconv"
	"strings"
)

// maxPathBytes is Linux's PATH_MAX. Longer text is a file's content in the wrong argument.
const maxPathBytes = 4096

// Root is a workspace directory. The zero value is one that is not known yet.
type Root struct {
	prefix string // ends in a slash
	home   string // what ~ stands for, where the directory shows it
}

// New returns the root at dir. It keeps no reference to dir.
func New(dir string) Root {
	if dir == "" {
		return Root{}
	}
	prefix := strings.Clone(strings.TrimSuffix(cleanPath(normalizeSlashes(dir)), "/") + "/")
	return Root{prefix: prefix, home: findHomeDirectory(prefix)}
}

// ResolvePath returns a path relative to the root, or a whole one if the file is outside it.
// The path is empty if the spelling names no file, and may share memory with the spelling.
func (r Root) ResolvePath(rawPath string) (file string, outside bool) {
	if rawPath == "" || len(rawPath) > maxPathBytes {
		return "", false
	}
	file = normalizeSlashes(UnquotePath(strings.TrimSpace(rawPath)))
	if _, rest := cutDrive(file); strings.Contains(rest, "://") || strings.IndexByte(rest, 0) >= 0 {
		return "", false
	}
	if r.home != "" && strings.HasPrefix(file, "~/") {
		file = r.home + file[1:]
	}
	file = cleanPath(file)
	if hasParentPrefix(file) {
		file = cleanPath(r.prefix + file)
	}
	if file == "." || file == "/dev/null" || len(file) == len(r.prefix)-1 && r.containsPath(file+"/") {
		return "", false
	}
	if r.containsPath(file) {
		return file[len(r.prefix):], false
	}
	drive, _ := cutDrive(file)
	return file, drive != "" || file[0] == '/' || strings.HasPrefix(file, "~/") || hasParentPrefix(file)
}

// OverlapsRoot reports whether either root contains the other. An unknown root may be any directory.
func (r Root) OverlapsRoot(other Root) bool {
	return r.prefix == "" || other.prefix == "" || r.containsPath(other.prefix) || other.containsPath(r.prefix)
}

func (r Root) containsPath(file string) bool {
	if drive, _ := cutDrive(r.prefix); drive != "" {
		return strings.EqualFold(file[:min(len(file), len(r.prefix))], r.prefix)
	}
	return r.prefix != "" && strings.HasPrefix(file, r.prefix)
}

// IsIgnored reports whether a resolved path lies in a directory of dependencies, caches or build output.
func IsIgnored(file string) bool {
	for {
		directory, rest, found := strings.Cut(file, "/")
		if !found {
			return false
		}
		switch directory {
		case ".git", ".hg", ".svn", "node_modules", ".venv", "venv", "__pycache__", "dist", "build", ".next", ".cache":
			return true
		}
		file = rest
	}
}

// UnquotePath removes one pair of quotes around a name, and the escapes that git writes inside them.
func UnquotePath(name string) string {
	if len(name) < 2 {
		return name
	}
	inner := name[1 : len(name)-1]
	switch [2]byte{name[0], name[len(name)-1]} {
	case [2]byte{'"', '"'}:
		// After a drive letter, \t and \n start directory names.
		if text, err := strconv.Unquote(name); err == nil && !strings.Contains(inner, `:\`) {
			return text
		}
		return inner
	case [2]byte{'\'', '\''}, [2]byte{'`', '`'}, [2]byte{'<', '>'}:
		return inner
	}
	return name
}

func normalizeSlashes(file string) string {
	if strings.IndexByte(file, '\\') < 0 {
		return file
	}
	return strings.ReplaceAll(strings.TrimPrefix(file, `\\?\`), `\`, "/")
}

func cleanPath(file string) string {
	drive, rest := cutDrive(file)
	return strings.ToUpper(drive) + path.Clean(rest)
}

func hasParentPrefix(file string) bool { return file == ".." || strings.HasPrefix(file, "../") }

func cutDrive(file string) (drive, rest string) {
	const lowerCase = 'a' - 'A'
	if len(file) > 2 && file[1:3] == ":/" && 'a' <= file[0]|lowerCase && file[0]|lowerCase <= 'z' {
		return file[:2], file[2:]
	}
	return "", file
}

func findHomeDirectory(prefix string) string {
	drive, rest := cutDrive(prefix)
	if strings.HasPrefix(rest, "/root/") {
		return drive + "/root"
	}
	for _, homes := range []string{"/home/", "/Users/"} {
		if below, ok := strings.CutPrefix(rest, homes); ok && below != "" {
			user, _, _ := strings.Cut(below, "/")
			return drive + homes + user
		}
	}
	return ""
}
