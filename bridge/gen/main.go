// Command gen writes the Go and TypeScript codecs. Run it with go generate ./bridge/...
// It imports nothing that it writes, so it still runs when the last output no longer compiles.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/turnkeep/turnkeep/bridge/internal/fixture"
	"github.com/turnkeep/turnkeep/bridge/internal/schema"
	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

const limits = "\nexport const limits = { maxDraftBytes: %d };\n"

func main() {
	log.SetFlags(0)
	files, err := generateFiles()
	if err != nil {
		log.Fatal(err)
	}
	for path, source := range files {
		if err := os.WriteFile(path, source, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generateFiles returns each file's content by its path from bridge/.
func generateFiles() (map[string][]byte, error) {
	core, coreErr := schema.DescribeTypes(event.All, effect.All)
	sample, sampleErr := schema.DescribeTypes(fixture.Events, fixture.Effects)
	if err := errors.Join(coreErr, sampleErr); err != nil {
		return nil, err
	}
	coreGo, coreErr := core.GenerateGo("bridge")
	sampleGo, sampleErr := sample.GenerateGo("codec")
	return map[string][]byte{
		"codec.go":                         coreGo,
		"src/module/schema.ts":             fmt.Appendf(core.GenerateTypeScript(), limits, draft.MaxBytes),
		"internal/fixture/codec/codec.go":  sampleGo,
		"internal/fixture/codec/schema.ts": sample.GenerateTypeScript(),
	}, errors.Join(coreErr, sampleErr)
}
