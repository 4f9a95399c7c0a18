package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// reportSendProgress reports whether the machine still has custody. If not, the host stops sending.
func (t *tab) reportSendProgress(e event.Event) bool {
	_, err := t.stepMachine(e, screen.Input{})
	return err == nil
}

// continueSend makes a message's next request: to create its conversation, upload a file, or start the turn.
func (t *tab) continueSend(conversationID string, send *oracle.Send, content record.Content) {
	r := &request{kind: startRequest, conversationID: conversationID, ownerID: conversationID, content: content, send: send}
	switch {
	case conversationID == "":
		r.kind = createRequest
		t.sendRequest(r)
	case slices.ContainsFunc(content.Files, func(file record.File) bool { return !t.hasFileBytes(file) }):
		t.handleFailure(r, hostError)
	case slices.ContainsFunc(content.Files, needsUpload):
		r.kind = uploadRequest
		t.sendRequest(r)
	default:
		t.postMessage(r)
	}
}

// postMessage makes the first attempt of the chat/start request r, under a new key if the page can create one.
func (t *tab) postMessage(r *request) {
	conversationID, send := r.conversationID, r.send
	post := &event.AdvanceMessage{Address: createAddress(conversationID), Message: send.MessageID, Step: event.Post, Text: formatWireText(r.content)}
	post.PromptID = t.getPromptID(send)
	if r.key = t.createKey(); r.key != "" {
		post.Key, post.Request = r.key, strconv.Itoa(len(t.postedRequests))
		t.postedRequests = append(t.postedRequests, r)
	}
	t.oracle.RecordKey(send, r.key, t.proxy.isKeyValid(r.key))
	if !t.reportSendProgress(post) {
		return
	}
	t.runAfterFlush(func() {
		if r.ownerID = t.resolveID(conversationID); r.key == "" {
			r.conversationID = r.ownerID
		}
		if t.isWriteRejected[send.MessageID] {
			t.handleFailure(r, hostError)
			return
		}
		t.oracle.CheckStartRequest(&t.observed, send)
		t.repeatRequest(r, r.ownerID)
	})
}

func (t *tab) resendMessage(e *effect.Resend) {
	index, _ := strconv.Atoi(e.Message.Request)
	first := t.postedRequests[index]
	t.oracle.RecordRetry(&t.observed, e.Conversation, first.send)
	if !e.NeedsKey {
		t.repeatRequest(first, e.Conversation)
		return
	}
	t.deferred = append(t.deferred, func() {
		conversationID := t.resolveID(e.Conversation)
		t.postMessage(&request{kind: startRequest, conversationID: conversationID, content: first.content, send: first.send})
	})
}

func (t *tab) handleSendResponse(r *request) {
	switch r.kind {
	case createRequest:
		if r.ownerID == "" {
			t.sendEvent(&event.Rename{To: r.response.conversationID})
		}
		t.continueSend(r.response.conversationID, r.send, r.content)
	case uploadRequest:
		content := record.Content{Text: r.content.Text, Files: slices.Clone(r.content.Files)}
		file := &content.Files[slices.IndexFunc(content.Files, needsUpload)]
		file.Receipt = "uploaded"
		if t.reportSendProgress(&event.Uploaded{Address: createAddress(r.ownerID), Message: r.send.MessageID, File: file.ID, Receipt: file.Receipt}) {
			t.continueSend(r.ownerID, r.send, content)
		}
	default:
		turn := r.response.running
		t.oracle.RecordAcceptance(&t.observed, t.resolveID(r.ownerID), r.send, turn)
		t.reportSendProgress(&event.Accept{Address: createAddress(r.ownerID), Message: r.send.MessageID, Stream: turn.StreamID, StartedAt: turn.StartedAt})
	}
}

// getPromptID returns the message id that a page gives the prompt of send, if the server keeps such ids.
func (s *simulation) getPromptID(send *oracle.Send) string {
	if s.executed.Setup.getServerOptions()&server.MessageIDs == 0 {
		return ""
	}
	return "client-" + send.MessageID
}

func needsUpload(file record.File) bool { return file.Receipt == "" }

func listFileNames(content record.Content) (names []string) {
	for _, file := range content.Files {
		names = append(names, file.Name)
	}
	return names
}

// formatWireText returns the message that Hermes WebUI's page posts for content.
func formatWireText(content record.Content) string {
	if len(content.Files) == 0 {
		return content.Text
	}
	names := strings.Join(listFileNames(content), ", ")
	if content.Text == "" {
		return "I've uploaded: " + names
	}
	return content.Text + "\n\n[Attached files: " + names + "]"
}
