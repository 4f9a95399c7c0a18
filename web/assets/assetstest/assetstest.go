// Package assetstest provides fake build output for tests.
package assetstest

import "testing/fstest"

// Files returns assets whose content is their own name, so a test can assert which encoding was served.
func Files() fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range []string{"hermes.js", "turnkeep.wasm", "index.html", "app.js", "app.css"} {
		for _, suffix := range []string{"", ".br", ".gz"} {
			files[name+suffix] = &fstest.MapFile{Data: []byte(name + suffix)}
		}
	}
	return files
}
