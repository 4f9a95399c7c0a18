package protocol

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func assertExpired(t *testing.T, r reply) {
	t.Helper()
	assert.Equal(t, http.StatusUnprocessableEntity, r.status)
	assert.Equal(t, "expired", r.header.Get(keyStatusHeader))
}

func TestRepeatGetsFirstResponse(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		key := ann.getToken() + ".k"
		first, repeat := ann.sendMessage("ann1", "hi", key), f.openTab("ann", "tab2").sendMessage("ann1", "hi", key)
		assert.JSONEq(t, `{"stream_id":"stream-1","pending_started_at":1.5}`, first.body)
		assert.Equal(t, first.body, repeat.body)
		assert.Equal(t, "honoured", first.header.Get(keyStatusHeader))
		assert.Equal(t, "honoured", repeat.header.Get(keyStatusHeader))
		ann.sendMessage("ann1", "hi", key+"2")
		assert.Equal(t, []string{"hi", "hi"}, f.server.getRows())
		forwarded := f.server.listRequests("/api/chat/start")[0].Header
		assert.Empty(t, forwarded.Get(keyHeader)+forwarded.Get(clientHeader))
	})
}

func TestSendOutlivesItsConnection(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		header := http.Header{keyHeader: {ann.getToken() + ".k"}}
		release := f.server.holdResponses("/api/chat/start")
		ctx, disconnect := context.WithCancel(t.Context())
		ann.startRequest(ctx, "/api/chat/start", formatSend("ann1", "hi"), header)
		disconnect()
		repeat := ann.startRequest(t.Context(), "/api/chat/start", formatSend("ann1", "hi"), header)
		assert.Empty(t, repeat)
		assert.NoError(t, f.server.listRequests("/api/chat/start")[0].Context().Err())
		release()
		assert.Contains(t, (<-repeat).body, "stream-1")
		assert.Equal(t, []string{"hi"}, f.server.getRows())
	})
}

func TestKeyThatCannotBeHonouredSendsNothing(t *testing.T) {
	for name, repeat := range map[string]func(ann tab, key string) reply{
		"another body":  func(ann tab, key string) reply { return ann.sendMessage("ann1", "other", key) },
		"another login": func(ann tab, key string) reply { return ann.openTab("bob", "tab2").sendMessage("ann1", "hi", key) },
		"another profile": func(ann tab, key string) reply {
			return ann.openTab("ann; hermes_profile=work", "tab1").sendMessage("ann1", "hi", key)
		},
		"a restart": func(ann tab, key string) reply {
			ann.restartHandler()
			return ann.sendMessage("ann1", "hi", key)
		},
		"its age": func(ann tab, key string) reply {
			time.Sleep(keyLifetime + time.Second)
			return ann.sendMessage("ann1", "hi", key)
		},
		"no token": func(ann tab, _ string) reply { return ann.sendMessage("ann1", "hi", "k") },
		"its length": func(ann tab, key string) reply {
			return ann.sendMessage("ann1", "hi", key+strings.Repeat("k", maxKeyBytes))
		},
		"a later time": func(ann tab, key string) reply {
			return ann.sendMessage("ann1", "hi", strings.Replace(key, ".", ".99", 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			runInBubble(t, func(t *testing.T, f *fixture) {
				ann := f.openTab("ann", "tab1")
				key := ann.getToken() + ".k"
				require.Equal(t, http.StatusOK, ann.sendMessage("ann1", "hi", key).status)
				assertExpired(t, repeat(ann, key))
				assert.Len(t, f.server.listRequests("/api/chat/start"), 1)
			})
		})
	}
}

func TestOnlyTheServersCookiesScopeAKey(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		getToken := func(cookies string) string { return f.openTab("ann; "+cookies, "tab1").getToken() }
		assert.Equal(t, getToken("balancer=1; renamed=1"), getToken("balancer=2; renamed=2"))
		f.handler.next = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Set-Cookie", "renamed=2") })
		getToken("")
		assert.Equal(t, getToken("balancer=1; renamed=1"), getToken("balancer=2; renamed=1"))
		assert.NotEqual(t, getToken("renamed=1"), getToken("renamed=2"))
	})
}

func TestRepeatAfterSignOutLearnsNothing(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		key := ann.getToken() + ".k"
		ann.sendMessage("ann1", "hi", key)
		ann.sendRequest(t.Context(), "/api/auth/logout", "{}", nil)
		repeat := ann.sendMessage("ann1", "hi", key)
		assert.Equal(t, http.StatusUnauthorized, repeat.status)
		assert.Empty(t, repeat.header.Get(keyStatusHeader))
	})
}

func TestClientWithoutLoginUsesNoMemory(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		stranger := f.openTab("nobody", "tab1")
		for _, text := range []string{"hi", strings.Repeat("x", maxAnonymousBodyBytes)} {
			assert.Equal(t, http.StatusUnauthorized, stranger.sendMessage("ann1", text, stranger.getToken()+".k").status)
		}
		assert.Len(t, f.server.listRequests("/api/chat/start"), 1)
		assert.Empty(t, f.handler.keys.byKey)
		assert.Empty(t, f.handler.keys.entries)
		assert.Empty(t, f.handler.locks.locks)
	})
}

func TestEvictedKeyIsNeverTakenForNew(t *testing.T) {
	store := newKeyStore()
	newEntry := func(index int) *keyEntry {
		return &keyEntry{key: fmt.Sprint(index), token: token{issuedAt: time.Duration(index)}}
	}
	for index := range maxKeys + 10 {
		entry := newEntry(index)
		require.Same(t, entry, store.claimKey(entry, time.Hour))
		store.storeResponse(entry, newJSONResponse(http.StatusOK, nil))
	}
	assert.Len(t, store.byKey, maxKeys)
	assert.Nil(t, store.claimKey(newEntry(9), time.Hour))
	assert.NotNil(t, store.claimKey(newEntry(maxKeys), time.Hour).response)
}

func TestOtherClientsAreNotAffected(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		stock := f.openTab("ann", "")
		for _, r := range []reply{stock.sendMessage("ann1", "hi", "k"), stock.sendMessage("ann1", "hi", "k"), stock.readConversation()} {
			assert.Equal(t, http.StatusOK, r.status)
			assert.NotContains(t, fmt.Sprint(r.header), "Turnkeep")
		}
		assert.Equal(t, []string{"hi", "hi"}, f.server.getRows())
	})
}

func TestReadListsTheSendsThatItCanReflect(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		token := ann.getToken()
		ann.sendMessage("ann2", "elsewhere", token+".other")
		release := f.server.holdResponses("/api/chat/start")
		ann.startRequest(t.Context(), "/api/chat/start", formatSend("ann1", "hi"), http.Header{keyHeader: {token + ".k"}})
		read := ann.startRequest(t.Context(), readPath+"?session_id=ann1", "", nil)
		assert.Empty(t, read)
		release()
		expected := `[{"key":"` + token + `.k","stream_id":"stream-1","pending_started_at":1.5}]`
		assert.JSONEq(t, expected, (<-read).header.Get(acceptedHeader))
		synctest.Wait()
		assert.Equal(t, "[]", f.openTab("ann; hermes_profile=work", "tab2").readConversation().header.Get(acceptedHeader))
		assert.Empty(t, f.openTab("bob", "tab3").readConversation().header.Get(acceptedHeader))
	})
}
