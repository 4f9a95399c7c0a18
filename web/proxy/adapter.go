package proxy

import (
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/web/assets"
)

var (
	// The adapter must run after the scripts that declare its seams, and before the one that uses them.
	bootTag        = regexp.MustCompile(`<script\b[^>]*\ssrc="/?static/boot\.js[?"]`)
	baseScript     = regexp.MustCompile(`document\.write\('<base .*?</script>`)
	deferredScript = regexp.MustCompile(`<script src="static/[^"]+" defer`)
	// A preload scanner that ignores <base> adds /session.
	assetPath = regexp.MustCompile(`^(?:/session)?/turnkeep/(\w+)\.(\w+)(\.\w+)$`)
)

// adapter is the script and the module that the proxy adds to upstream's page.
type adapter struct {
	files map[string]*assets.File
	tags  []byte
}

func loadAdapter(files fs.FS) (*adapter, error) {
	script, err := assets.Load(files, "hermes.js")
	if err != nil {
		return nil, err
	}
	module, err := assets.Load(files, "turnkeep.wasm")
	if err != nil {
		return nil, err
	}
	moduleURL := "turnkeep/turnkeep." + module.Hash + ".wasm"
	// The module's download queues behind the page's scripts, and continues while they run.
	tags := fmt.Appendf(nil, `<script src="turnkeep/hermes.%s.js" data-module="%s" defer></script>`+
		`<link rel="preload" href="%[2]s" as="fetch" crossorigin fetchpriority="low">`, script.Hash, moduleURL)
	return &adapter{files: map[string]*assets.File{"hermes.js": script, "turnkeep.wasm": module}, tags: tags}, nil
}

// serve answers a request for one of the adapter's files, and reports whether r was one.
func (a *adapter) serve(w http.ResponseWriter, r *http.Request) bool {
	match := assetPath.FindStringSubmatch(r.URL.Path)
	if match == nil {
		return false
	}
	file, hash := a.files[match[1]+match[3]], match[2]
	switch {
	case file == nil:
		http.NotFound(w, r)
	case file.Hash == hash:
		file.ServeImmutable(w, r)
	default:
		// A page cached before an upgrade gets today's file, which must not be kept under the old name.
		file.ServeHTTP(w, r)
	}
	return true
}

// HasBootTag reports whether the proxy can find the adapter's position in page.
func HasBootTag(page []byte) bool { return bootTag.Match(page) }

// isShell reports whether upstream answers such a request with its main page.
func isShell(method, urlPath string) bool {
	underSession := strings.HasPrefix(urlPath, "/session/") && !strings.HasPrefix(urlPath, "/session/static/")
	return method == http.MethodGet && (urlPath == "/" || urlPath == "/index.html" || underSession)
}

// injectTags adds the adapter to a page that has a boot tag, and amends header so that it can compile the module.
func (a *adapter) injectTags(page []byte, header http.Header, pagePath string) []byte {
	page = slices.Insert(page, bootTag.FindIndex(page)[0], a.tags...)
	pathToRoot := strings.Repeat("../", strings.Count(pagePath, "/")-1)
	// A browser's preload scanner does not see the <base> that the page writes, and would download every script
	// a second time under /session. It does see this one. The page's own comes first, and so still applies.
	if match := baseScript.FindIndex(page); match != nil && pathToRoot != "" {
		page = slices.Insert(page, match[1], fmt.Appendf(nil, `<base href="%s">`, pathToRoot)...)
	}
	// A browser requests no deferred script until the stylesheet has arrived. The first and largest can use that time.
	if match := deferredScript.FindIndex(page); match != nil {
		page = slices.Insert(page, match[1], []byte(` fetchpriority="high"`)...)
	}
	allowWasm(header)
	// These describe upstream's bytes, and would let a browser keep an old tag.
	header.Del("ETag")
	header.Del("Last-Modified")
	return page
}
