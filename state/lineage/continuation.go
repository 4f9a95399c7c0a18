package lineage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/buger/jsonparser"
)

// clockToleranceSec allows for a store that writes the child just before it ends the parent.
const clockToleranceSec = 2

// Session is a raw row of an agent's session store. A missing column is the zero value.
type Session struct {
	ID            string `wire:"borrowed"`
	ParentID      string `wire:"borrowed"`
	SessionSource string `wire:"borrowed"`
	EndReason     string `wire:"borrowed"`
	// Times are Unix seconds. One that is missing or unreadable is NaN, which fails every comparison.
	StartedAt float64
	EndedAt   float64
	HasEnd    bool
	ActiveAt  float64
	// Empty means that the session is known to hold no messages.
	Empty bool
	// ModelConfig is JSON text.
	ModelConfig string `wire:"borrowed"`

	// Title and Source are the host's. StoreTitle and StoreSource are the agent store's, where
	// the host keeps a copy of its own.
	Title       string `wire:"borrowed"`
	Source      string `wire:"borrowed"`
	StoreTitle  string `wire:"borrowed"`
	StoreSource string `wire:"borrowed"`
	// UserTexts are the session's first user messages, in order.
	UserTexts []string
}

func (s *Session) getSource() string {
	return cmp.Or(normalizeName(s.StoreSource), normalizeName(s.Source))
}

func (s *Session) isContinuationOf(parent *Session) bool {
	return (parent.EndReason == "compression" || parent.EndReason == "cli_close") &&
		normalizeName(s.SessionSource) != "fork" && s.getSource() != "tool" && !s.hasOtherSource(parent) &&
		(!parent.HasEnd || s.StartedAt >= parent.EndedAt-clockToleranceSec) &&
		!isBoundary(s.ModelConfig, parent.ID)
}

func (s *Session) hasOtherSource(parent *Session) bool {
	own, parents := s.getSource(), parent.getSource()
	return own != "" && parents != "" && own != parents
}

// isBoundary reports whether a model_config marks its session as split off from the parent,
// or is too damaged to tell.
func isBoundary(config, parentID string) bool {
	config = strings.TrimSpace(config)
	if config == "" {
		return false
	}
	if config[0] != '{' || !isValidJSON(config) {
		return true
	}
	markers := []string{"_branched_from", "_delegate_from", "_reset_from"}
	boundary := make([]bool, len(markers))
	err := jsonparser.ObjectEach([]byte(config), func(key, value []byte, kind jsonparser.ValueType, _ int) error {
		if i := slices.Index(markers, string(key)); i >= 0 {
			boundary[i] = kind != jsonparser.Null && !isOtherSessionID(value, kind, parentID)
		}
		return nil
	})
	return err != nil || slices.Contains(boundary, true)
}

func isOtherSessionID(value []byte, kind jsonparser.ValueType, parentID string) bool {
	name, err := jsonparser.ParseString(value)
	name = strings.TrimSpace(name)
	return kind == jsonparser.String && err == nil && name != "" && name != parentID
}

func normalizeName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
