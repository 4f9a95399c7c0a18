package proxy

import (
	_ "embed"
	"net/http"
	"slices"
)

const workerPath = "/sw.js"

//go:embed worker-patch.js
var workerPatch []byte

// patchWorker appends workerPatch to upstream's service worker.
func patchWorker(response *http.Response) error {
	script, err := readDocument(response)
	if err != nil {
		return err
	}
	setBody(response, slices.Concat(script, []byte("\n;\n"), workerPatch), "")
	return nil
}
