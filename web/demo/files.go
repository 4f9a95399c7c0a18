package demo

import (
	"cmp"
	"io/fs"
	"maps"
	"mime"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxUploadNameChars = 200

var unsafeNamePattern = regexp.MustCompile(`[^\pL\pN_.-]`)

type workspaceFile struct {
	content    string
	modifiedAt time.Time
}

// handleUpload gives a file a name and a path. No agent here reads the bytes, so they are not kept.
func (s *Server) handleUpload(r *http.Request) (object, error) {
	if err := r.ParseMultipartForm(maxBodyBytes); err != nil {
		return nil, err
	}
	files := r.MultipartForm.File["file"]
	if len(files) == 0 {
		return nil, newHTTPError(http.StatusBadRequest, "No file field in request")
	}
	name := truncateText(unsafeNamePattern.ReplaceAllString(files[0].Filename, "_"), maxUploadNameChars)
	if strings.Trim(name, ".") == "" {
		return nil, newHTTPError(http.StatusBadRequest, "Invalid filename")
	}
	extension := path.Ext(name)
	mediaType, _, _ := strings.Cut(cmp.Or(mime.TypeByExtension(extension), "application/octet-stream"), ";")

	s.mu.Lock()
	defer s.mu.Unlock()
	c, err := s.findConversation(r.FormValue("session_id"))
	if err = cmp.Or(err, s.requireCapacity(len(name))); err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(name, extension)
	for n := 1; c.uploads[name]; n++ {
		name = stem + "-" + strconv.Itoa(n) + extension
	}
	if c.uploads == nil {
		c.uploads = map[string]bool{}
	}
	c.uploads[name] = true
	return object{
		"filename": name,
		"path":     path.Join("/attachments", c.id, name),
		"size":     files[0].Size,
		"mime":     mediaType,
		"is_image": strings.HasPrefix(mediaType, "image/"),
	}, nil
}

// handleReadFile serves what the scripted agent wrote. The workspace exists only in memory.
func (s *Server) handleReadFile(c *conversation, input object) (object, error) {
	name := getString(input, "path")
	if name == "" {
		return nil, newMissingFieldError("path")
	}
	full := path.Join(c.workspace, name)
	if path.IsAbs(name) {
		full = path.Clean(name)
	}
	file, ok := s.files[full]
	content := file.content
	if !ok || !strings.HasPrefix(full, strings.TrimSuffix(c.workspace, "/")+"/") {
		return nil, newHTTPError(http.StatusNotFound, "Not a file: "+name)
	}
	return object{"path": name, "content": content, "size": len(content), "lines": strings.Count(content, "\n") + 1}, nil
}

func (s *Server) handleCreateFile(c *conversation, input object) (object, error) {
	name, content := getString(input, "path"), getString(input, "content")
	if !fs.ValidPath(name) || len(name) > maxPathBytes {
		return nil, newHTTPError(http.StatusBadRequest, "path must be relative to the workspace")
	}
	if err := s.requireCapacity(len(name) + len(content)); err != nil {
		return nil, err
	}
	s.applyFileChanges(c.workspace, step{writtenFiles: map[string]string{name: content}})
	return object{"ok": true, "path": name}, nil
}

// handleListDirectory lists one directory of the workspace. A directory exists while a file is in it.
func (s *Server) handleListDirectory(c *conversation, input object) (object, error) {
	directory := path.Clean(getString(input, "path"))
	prefix := strings.TrimSuffix(path.Join(c.workspace, directory), "/") + "/"
	entries := []object{}
	for _, full := range slices.Sorted(maps.Keys(s.files)) {
		rest, isInside := strings.CutPrefix(full, prefix)
		name, _, isDirectory := strings.Cut(rest, "/")
		if !isInside || len(entries) > 0 && entries[len(entries)-1]["name"] == name {
			continue
		}
		entry := object{"name": name, "path": path.Join(directory, name), "type": "dir"}
		if !isDirectory {
			entry["type"], entry["mtime_ns"] = "file", strconv.FormatInt(s.files[full].modifiedAt.UnixNano(), 10)
		}
		entries = append(entries, entry)
	}
	return object{"entries": entries, "path": directory}, nil
}

// applyFileChanges performs the file changes of one step.
func (s *Server) applyFileChanges(workspace string, st step) {
	for name, content := range st.writtenFiles {
		s.files[path.Join(workspace, name)] = workspaceFile{content, time.Now()}
	}
	if st.deletedPath != "" {
		delete(s.files, path.Join(workspace, st.deletedPath))
	}
}
