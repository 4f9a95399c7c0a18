package draft

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/record"
)

// MergeContent keeps all of two drafts. A text that is already a paragraph of the other is not repeated.
func MergeContent(first, second record.Content) record.Content {
	merged := record.Content{Text: first.Text, Files: slices.Clone(first.Files)}
	if containsParagraphs(second.Text, first.Text) {
		merged.Text = second.Text
	} else if !containsParagraphs(first.Text, second.Text) {
		merged.Text += "\n\n" + second.Text
	}
	for _, file := range second.Files {
		index := slices.IndexFunc(merged.Files, func(existing record.File) bool {
			return existing.HasSameDescriptor(file) && (existing.ID == file.ID || existing.ID == "" || file.ID == "")
		})
		if index < 0 {
			merged.Files = append(merged.Files, file)
		} else if file.ID != "" {
			merged.Files[index] = file
		}
	}
	return merged
}

// isSameContent compares file ids too, unlike Content.Equal.
func isSameContent(a, b record.Content) bool {
	return a.Text == b.Text && record.AreSameFiles(a.Files, b.Files)
}

// hashContent returns a digest of the text and the file descriptors.
func hashContent(content record.Content) string {
	digest := HashText(content.Text)
	for _, file := range content.Files {
		digest = HashText(digest + "/" + strconv.Itoa(file.Size) + "/" + file.Name)
	}
	return digest
}

// containsParagraphs reports whether part is empty, or is one or more whole paragraphs of whole.
func containsParagraphs(whole, part string) bool {
	return part == "" || strings.Contains("\n\n"+whole+"\n\n", "\n\n"+part+"\n\n")
}

// containsContent reports whether whole has every line and file of part, in any order.
func containsContent(whole, part record.Content) bool {
	for _, file := range part.Files {
		if !slices.ContainsFunc(whole.Files, func(existing record.File) bool {
			return existing.HasSameDescriptor(file) && (existing.ID == file.ID || file.ID == "")
		}) {
			return false
		}
	}
	if containsParagraphs(whole.Text, part.Text) {
		return true
	}
	lines := map[string]bool{}
	for _, line := range strings.Split(whole.Text, "\n") {
		lines[line] = true
	}
	return !slices.ContainsFunc(strings.Split(part.Text, "\n"), func(line string) bool { return !lines[line] })
}

// isContinuation reports whether text is prefix followed by further words.
func isContinuation(text, prefix string) bool {
	rest, isPrefix := strings.CutPrefix(text, prefix)
	return isPrefix && (rest == "" || !isASCIILetter(prefix[len(prefix)-1]) || !isASCIILetter(rest[0]))
}

func isASCIILetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

// filterLocalFiles returns the files whose bytes are on this device.
func filterLocalFiles(files []record.File) []record.File {
	return slices.DeleteFunc(slices.Clone(files), isDescriptor)
}

func isDescriptor(file record.File) bool { return file.ID == "" }

func excludeLocalFiles(files []record.File) []record.File {
	return slices.DeleteFunc(slices.Clone(files), func(f record.File) bool { return !isDescriptor(f) })
}

// excludeFiles returns the local files that are not in excluded.
func excludeFiles(files, excluded []record.File) []record.File {
	return slices.DeleteFunc(filterLocalFiles(files), func(f record.File) bool { return slices.Contains(excluded, f) })
}
