package protocol

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func newChangeFrame(conversationID string) serverFrame {
	return serverFrame{Type: "changed", Conversation: conversationID}
}

func TestChangeIsAnnouncedToOtherClientsThatMayReadIt(t *testing.T) {
	for _, c := range []struct {
		path, body string
		expected   []serverFrame
	}{
		{"/api/chat/start", formatSend("ann1", "hi"), []serverFrame{newChangeFrame("ann1")}},
		{truncatePath, `{"session_id":"ann1"}`, []serverFrame{newChangeFrame("ann1")}},
		{"/api/approval/respond", `{"session_id":"ann1"}`, []serverFrame{newChangeFrame("ann1")}},
		{compressionStatusPath + "?session_id=ann1&status=done", "", []serverFrame{newChangeFrame("ann1")}},
		{compressionStatusPath + "?session_id=ann1&status=running", "", nil},
		{"/api/session/draft", `{"session_id":"ann1"}`, nil},
		{"/api/chat/start", formatSend("bob1", "refused"), nil},
	} {
		runInBubble(t, func(t *testing.T, f *fixture) {
			writer := f.openTab("ann", "tab1")
			own, device, stranger := writer.openSocket(), f.openTab("ann", "tab2").openSocket(), f.openTab("bob", "tab3").openSocket()
			writer.sendRequest(t.Context(), c.path, c.body, nil)
			assertFrames(t, device, c.expected...)
			assertFrames(t, own)
			assertFrames(t, stranger)
		})
	}
}

func TestSocketResumesFromItsCursor(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann, writer := f.openTab("ann", "tab1"), f.openTab("ann", "")
		socket := ann.openSocket()
		writer.sendMessage("ann1", "announced", "")
		time.Sleep(2 * heartbeatInterval)
		cursor := socket.getHeartbeats()[2]
		_ = socket.conn.CloseNow()
		writer.sendMessage("ann2", "while disconnected", "")
		assertFrames(t, ann.resumeSocket(cursor), newChangeFrame("ann2"))
	})
}

func TestSocketThatCannotResumeIsTold(t *testing.T) {
	sendMessages := func(count int, getID func(index int) string) func(f *fixture) {
		return func(f *fixture) {
			for index := range count {
				f.openTab("bob", "").sendMessage(getID(index), "hi", "")
			}
		}
	}
	for name, loseChanges := range map[string]func(f *fixture){
		"restart":                (*fixture).restartHandler,
		"eviction":               sendMessages(maxChanges+1, func(int) string { return "bob1" }),
		"too many conversations": sendMessages(maxAnnouncements+1, func(index int) string { return fmt.Sprint("bob", index) }),
	} {
		runInBubble(t, func(t *testing.T, f *fixture) {
			ann := f.openTab("ann", "tab1")
			cursor := ann.getToken()
			loseChanges(f)
			assert.Equal(t, []serverFrame{{Type: "missed"}}, ann.resumeSocket(cursor).takeFrames(), name)
		})
	}
}
