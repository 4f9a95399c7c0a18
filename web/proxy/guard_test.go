package proxy

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const stranger = "203.0.113.9:1"

// guardWith answers 204 to what it lets through, and reads the login status from *status.
func guardWith(status *error) *Guard {
	return &Guard{
		Next:       http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(204) }),
		CheckLogin: func(context.Context) error { return *status },
		AllowHosts: []string{"Chat.example"},
	}
}

func TestOnlyLocalRequestsPassWithoutALogin(t *testing.T) {
	remote := func(name string) http.Header { return http.Header{name: {"127.0.0.1", "::1, 203.0.113.9"}} }
	for name, c := range map[string]struct {
		call
		exposed, local bool
	}{
		"IPv4 loopback":             {local: true},
		"IPv6 loopback":             {call: call{host: "[::1]:8788", peer: "[::1]:1"}, local: true},
		"localhost":                 {call: call{host: "LOCALHOST"}, local: true},
		"local via a front proxy":   {call: call{header: http.Header{"X-Forwarded-For": {"::1, 127.0.0.1"}}}, local: true},
		"named host":                {call: call{host: "chat.example:443", header: remote("X-Forwarded-For")}, local: true},
		"rebound name":              {call: call{host: "other.example:8788"}},
		"name like an address":      {call: call{host: "127.0.0.1.other.example"}},
		"name like a named host":    {call: call{host: "chat.example.other.example"}},
		"unspecified address":       {call: call{host: "0.0.0.0:8788"}},
		"remote via a front proxy":  {call: call{header: remote("X-Forwarded-For")}},
		"remote by X-Real-IP":       {call: call{header: remote("X-Real-Ip")}},
		"remote peer":               {call: call{peer: stranger}},
		"remote peer, named host":   {call: call{peer: stranger, host: "chat.example"}},
		"exposed address":           {exposed: true},
		"exposed, named host":       {call: call{host: "chat.example"}, exposed: true},
		"remote peer, claims local": {call: call{peer: stranger, header: http.Header{"X-Forwarded-For": {"127.0.0.1"}}}},
	} {
		for status, want := range map[error]int{nil: 204, errNoLogin: 403, errTrustedHeader: 403, errors.New("down"): 502} {
			if c.local {
				want = 204
			}
			guard := guardWith(&status)
			guard.Exposed = c.exposed
			assert.Equal(t, want, c.to(guard).Code, "%s: %v", name, status)
		}
	}
}

func TestClosesWhenThePasswordIsTurnedOff(t *testing.T) {
	read, write := call{peer: stranger}, call{peer: stranger, method: "POST"}
	for name, next := range map[string]func(*Guard) call{
		"a write, at once":       func(*Guard) call { return write },
		"a read, after a second": func(*Guard) call { time.Sleep(time.Second); return read },
		"a read, after a write":  func(g *Guard) call { call{method: "POST"}.to(g); return read },
	} {
		synctest.Test(t, func(t *testing.T) {
			var status error
			guard := guardWith(&status)
			require.Equal(t, 204, read.to(guard).Code)
			status = errNoLogin
			require.Equal(t, 204, read.to(guard).Code, "reads share a check")
			assert.Equal(t, 403, next(guard).to(guard).Code, name)
			status = nil
			assert.Equal(t, 204, read.to(guard).Code, "a refusal is not remembered")
		})
	}
}

func TestARefusedHostStaysText(t *testing.T) {
	var status error = errNoLogin
	page := call{host: "<b>", header: http.Header{"Accept": {"text/html"}}}.to(guardWith(&status)).Body.String()
	assert.Contains(t, page, "&lt;b&gt;")
	assert.Contains(t, page, "--allow-host")
}

func TestReadsTheLoginStatus(t *testing.T) {
	for body, want := range map[string]string{
		`{"auth_enabled":true}`:                             "",
		`{"auth_enabled":false}`:                            "no password",
		`{"auth_enabled":true,"trusted_auth_enabled":true}`: "trusts a login header",
		`{"auth_enabled":"true"}`:                           "does not answer like",
		`{}`:                                                "does not answer like",
		`<html>`:                                            "does not answer like",
	} {
		upstream, err := NewUpstream(startUpstream(t, servePage(body)))
		require.NoError(t, err)
		if err = upstream.CheckLogin(t.Context()); want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want, body)
		}
	}
}
