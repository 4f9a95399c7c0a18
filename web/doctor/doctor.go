// Package doctor tells an operator whether Turnkeep fits a running Hermes WebUI.
package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/web/proxy"
)

// Report is what Examine found.
type Report struct {
	upstream string
	version  string
	// injectable is true when the page has a place for the adapter's tag.
	injectable bool
	groups     map[string]group
	declared   map[string]bool
	// unsafe says why upstream must not be exposed, or is nil.
	unsafe error
}

// group lists the seams that the adapter takes over together.
type group struct {
	Required []string `json:"required"`
	Optional []string `json:"optional"`
}

// Examine looks for the seams, given as the adapter's seams.json, in upstream's public files.
func Examine(ctx context.Context, upstream *proxy.Upstream, seams []byte) (*Report, error) {
	report := &Report{upstream: upstream.String(), unsafe: upstream.CheckLogin(ctx)}
	if report.unsafe != nil && !proxy.IsUnsafe(report.unsafe) {
		return nil, fmt.Errorf("%w; start Hermes WebUI, or correct --upstream", report.unsafe)
	}
	if err := json.Unmarshal(seams, &report.groups); err != nil {
		return nil, fmt.Errorf("reading the list of seams: %w", err)
	}
	// The page at / needs a login. Its template is a static file, and those are public.
	shell, header, err := upstream.Get(ctx, "static/index.html")
	if err != nil {
		return nil, err
	}
	report.version, _, _ = strings.Cut(header.Get("Server"), " ")
	report.injectable = proxy.HasBootTag(shell)
	report.declared, err = declaredNames(ctx, upstream, bytes.NewReader(shell))
	return report, err
}

// Fits reports whether the adapter can take over every group.
func (r *Report) Fits() bool {
	for _, g := range r.groups {
		if !r.declaresAll(g.Required) {
			return false
		}
	}
	return r.injectable
}

func (r *Report) declaresAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !r.declared[name] })
}

func (r *Report) String() string {
	lines := []string{"Upstream:       " + r.upstream, "Version:        " + r.version}
	lines = append(lines, "boot.js tag:    "+either(r.injectable, "found", "MISSING, so the adapter cannot be added"))
	lines = append(lines, "Safe to expose: "+either(r.unsafe == nil, "yes, it demands a login", fmt.Sprint("no: ", r.unsafe)))
	for _, name := range slices.Sorted(maps.Keys(r.groups)) {
		g := r.groups[name]
		lines = append(lines, "", name+": "+either(r.declaresAll(g.Required), "ready", "left to upstream's own code"))
		for _, seam := range g.Required {
			lines = append(lines, either(r.declared[seam], "  found    ", "  MISSING  ")+seam)
		}
		for _, seam := range g.Optional {
			lines = append(lines, either(r.declared[seam], "  found    ", "  missing  ")+seam+" (optional)")
		}
	}
	return strings.Join(lines, "\n")
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
