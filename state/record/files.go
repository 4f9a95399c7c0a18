package record

import "slices"

// ResolveFiles replaces each of files that is only a descriptor with the file in local that it describes.
func ResolveFiles(files, local []File) []File {
	files = slices.Clone(files)
	for i, file := range files {
		if index := slices.IndexFunc(local, file.HasSameDescriptor); index >= 0 && file.ID == "" {
			files[i] = local[index]
		}
	}
	return files
}

// CountCommonFiles returns how many files a and b have in common at their start and, after those, at their end.
// It takes constant time if one is a prefix of the other in the same memory.
func CountCommonFiles(a, b []File) (head, tail int) {
	limit := min(len(a), len(b))
	if limit == 0 || &a[0] == &b[0] {
		return limit, 0
	}
	for head < limit && a[head] == b[head] {
		head++
	}
	for head+tail < limit && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// AreSameFiles compares all fields of each file.
func AreSameFiles(a, b []File) bool {
	if len(a) != len(b) {
		return false
	}
	head, _ := CountCommonFiles(a, b)
	return head == len(a)
}
