package proxy

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A read may rely on a login check this old. A write always gets its own.
const loginCheckLifetime = time.Second

// Guard keeps strangers from a server that trusts its loopback peers. A request that is not plainly
// from this machine passes only while that server demands a login.
type Guard struct {
	Next http.Handler
	// CheckLogin returns nil while Next demands a login.
	CheckLogin func(context.Context) error
	// Exposed is true when the listening address is not loopback.
	Exposed bool
	// AllowHosts are the names, besides loopback ones, that a loopback peer may use with no login.
	AllowHosts []string

	passedAt atomic.Pointer[time.Time]
}

func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !isRead(r) {
		// This may be the write that turns the password off.
		defer g.passedAt.Store(nil)
	}
	onLoopback := !g.Exposed && IsLoopback(r.RemoteAddr)
	if onLoopback && (g.allowsHost(r) || looksLocal(r)) {
		g.Next.ServeHTTP(w, r)
		return
	}
	switch err := g.checkLogin(r); {
	case err == nil:
		g.Next.ServeHTTP(w, r)
	case !IsUnsafe(err):
		unreachable(w, r, "Turnkeep cannot confirm that Hermes WebUI is running and demands a login.", true)
	case onLoopback:
		refuse(w, r, http.StatusForbidden, fmt.Sprintf("Turnkeep refuses this request for %q: %v. "+
			"If something else checks who may connect, name the host with --allow-host.", hostname(r.Host), err))
	default:
		refuse(w, r, http.StatusForbidden, fmt.Sprintf("Turnkeep refuses to serve this address: %v.", err))
	}
}

func (g *Guard) checkLogin(r *http.Request) error {
	if at := g.passedAt.Load(); at != nil && isRead(r) && time.Since(*at) < loginCheckLifetime {
		return nil
	}
	asked := time.Now()
	if err := g.CheckLogin(r.Context()); err != nil {
		g.passedAt.Store(nil)
		return err
	}
	g.passedAt.Store(&asked)
	return nil
}

func (g *Guard) allowsHost(r *http.Request) bool {
	return slices.ContainsFunc(g.AllowHosts, func(allowed string) bool { return hostname(allowed) == hostname(r.Host) })
}

// looksLocal is false for a page that rebound its own DNS name to loopback, and for a remote client
// that sent "Host: localhost" through a front proxy.
func looksLocal(r *http.Request) bool {
	for _, value := range slices.Concat(r.Header.Values("X-Forwarded-For"), r.Header.Values("X-Real-Ip")) {
		for hop := range strings.SplitSeq(value, ",") {
			if !IsLoopback(strings.TrimSpace(hop)) {
				return false
			}
		}
	}
	return IsLoopback(r.Host)
}

func isRead(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// IsLoopback reports whether a host, with or without a port, can only mean this machine.
func IsLoopback(host string) bool {
	name := hostname(host)
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

func hostname(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host // A bare IPv6 address, whose last group is not a port.
	}
	return strings.ToLower((&url.URL{Host: host}).Hostname())
}
