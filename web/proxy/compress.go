package proxy

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"sync"

	"github.com/andybalholm/brotli"

	"github.com/turnkeep/turnkeep/web/assets"
)

const (
	// Quality 11 gives about 10% fewer bytes, and takes fifty times as long.
	brotliQuality = 6
	// Upstream has about 2 MB of such files, once compressed.
	maxStaticCacheBytes = 16 << 20
)

var staticTextPath = regexp.MustCompile(`^/static/.*\.(js|css)$`)

// setBody replaces the body of response. An empty encoding means that body is not compressed.
func setBody(response *http.Response, body []byte, encoding string) {
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.ContentLength = int64(len(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	if encoding != "" {
		response.Header.Set("Content-Encoding", encoding)
	}
}

// compressBytes encodes content as "br" or "gzip".
func compressBytes(content []byte, encoding string) []byte {
	var output bytes.Buffer
	var writer io.WriteCloser
	if encoding == "br" {
		writer = brotli.NewWriterLevel(&output, brotliQuality)
	} else {
		writer = gzip.NewWriter(&output)
	}
	// A bytes.Buffer accepts every write.
	_, _ = writer.Write(content)
	_ = writer.Close()
	return output.Bytes()
}

// setCompressedBody replaces the body of response by content, in the best encoding that request accepts.
func setCompressedBody(response *http.Response, content []byte, request *http.Request) {
	response.Header.Add("Vary", "Accept-Encoding")
	encoding := assets.ChooseEncoding(request)
	if encoding != "" {
		content = compressBytes(content, encoding)
	}
	setBody(response, content, encoding)
}

type staticFile struct {
	etag string
	body []byte
}

// staticCache holds the Brotli copies of upstream's scripts and stylesheets, by path. Upstream still answers
// every request, and a copy replaces only a body that has the ETag of its source.
type staticCache struct {
	mutex     sync.Mutex
	files     map[string]staticFile
	byteCount int
}

// recompressResponse replaces a gzip body of a script or stylesheet by its Brotli copy.
func (c *staticCache) recompressResponse(response *http.Response, filePath string) error {
	etag := response.Header.Get("ETag")
	// Other spellings of a path would each take an entry.
	isStatic := staticTextPath.MatchString(filePath) && filePath == path.Clean(filePath)
	if !isStatic || etag == "" || response.Header.Get("Content-Encoding") != "gzip" ||
		assets.ChooseEncoding(response.Request) != "br" {
		return nil
	}
	file, isFull := c.getFile(filePath)
	if file.etag != etag && isFull {
		return nil
	}
	gzipBody, err := readDocument(response)
	if err != nil {
		return err
	}
	if file.etag != etag {
		content, err := decompressGzip(gzipBody)
		if err != nil {
			return err
		}
		file = staticFile{etag, compressBytes(content, "br")}
		c.putFile(filePath, file)
	}
	setBody(response, file.body, "br")
	return nil
}

func (c *staticCache) getFile(filePath string) (file staticFile, isFull bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.files[filePath], c.byteCount >= maxStaticCacheBytes
}

func (c *staticCache) putFile(filePath string, file staticFile) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.byteCount += len(file.body) - len(c.files[filePath].body)
	c.files[filePath] = file
}

func decompressGzip(body []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
