package protocol

import (
	"bufio"
	"bytes"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FuzzParseFrame checks that a frame is refused with a reason that fits a close frame, or else can open nothing but
// one request for a stream.
func FuzzParseFrame(f *testing.F) {
	for _, seed := range []string{
		`{"type":"open","id":1,"path":"api/chat/stream?stream_id=a&after_seq=3","lastEventId":"a:3","trim":true}`,
		`{"type":"open","id":2,"path":"api/sessions/events?a=b HTTP/1.1\r\nHost: x"}`,
		`{"type":"open","id":3,"path":"api/terminal/output/../../file?path=x#y","lastEventId":"a\r\nb"}`,
		`{"type":"ack","id":4294967295,"bytes":-1}`, `{"type":"close","id":1}`, `{"type":"ping"}`, `null`, `[`, "",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := parseFrame(data)
		if err != nil {
			assert.LessOrEqual(t, len(err.Error()), 123)
			return
		}
		target, err := parseStreamURL(frame.Path)
		if err != nil {
			return
		}
		var wire bytes.Buffer
		r := &http.Request{URL: &target, Host: "chat.test", Header: http.Header{"Last-Event-Id": {frame.LastEventID}}}
		require.NoError(t, r.Write(&wire))
		reader := bufio.NewReader(&wire)
		received, err := http.ReadRequest(reader)
		require.NoError(t, err)
		assert.True(t, isStreamPath(received.URL.EscapedPath()), received.URL)
		assert.Len(t, received.Header, 2)
		assert.Zero(t, reader.Buffered()+wire.Len())
	})
}
