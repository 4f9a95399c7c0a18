package schema

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	Plain    struct{ ID string }
	Unnamed  uint8
	WithMap  struct{ Seen map[string]bool }
	WithByte struct{ Level Unnamed }
	WithType struct{ Type string }
	Tree     struct{ Children []Tree }
	Empty    struct{}
	Hollow   struct{ Items []Empty }
	Shadowed struct {
		Plain
		ID string
	}
	Mistagged struct {
		Count int `wire:"borrowed"`
	}
)

func TestTypesThatCannotCrossAreNamed(t *testing.T) {
	for expected, events := range map[string][]any{
		"Seen: map[string]bool cannot cross": {&WithMap{}},
		"Unnamed needs a Names method":       {&WithByte{}},
		"the field name Type is taken":       {&WithType{}},
		"Tree holds itself":                  {&Tree{}},
		"[]schema.Empty have no fields":      {&Hollow{}},
		"a second field named id":            {&Shadowed{}},
		"Count: the only wire tag":           {&Mistagged{}},
		"list it by pointer":                 {Plain{}},
		"listed twice":                       {&Plain{}, &Plain{}},
	} {
		_, err := DescribeTypes(events, []any{&Plain{}})
		assert.ErrorContains(t, err, expected)
	}
}

func TestTheHashFollowsOrderAndDirection(t *testing.T) {
	hash := func(events, effects []any) string {
		s, err := DescribeTypes(events, effects)
		require.NoError(t, err)
		return s.computeHash()
	}
	one, both := []any{&Plain{}}, []any{&Plain{}, &Empty{}}
	assert.NotEqual(t, hash(both, one), hash([]any{&Empty{}, &Plain{}}, one))
	assert.NotEqual(t, hash(both, one), hash(one, both))
}

func TestLowerCamel(t *testing.T) {
	for name, expected := range map[string]string{
		"ID": "id", "StreamID": "streamId", "MessageJSON": "messageJson", "JSONText": "jsonText", "IDs": "ids",
		"RowIDsSeen": "rowIdsSeen", "AtMS": "atMs", "UTF16Units": "utf16Units", "X": "x", "IsOpen": "isOpen",
	} {
		assert.Equal(t, expected, toLowerCamel(name))
	}
}

func TestTagKeepsTheNameOfARenamedField(t *testing.T) {
	type Renamed struct {
		WireText string `js:"wire"`
	}
	s, err := DescribeTypes([]any{&Renamed{}}, []any{&Plain{}})
	require.NoError(t, err)
	assert.Contains(t, string(s.GenerateTypeScript()), " wire?: string")
	assert.Contains(t, s.formatTable(), `"names":["wire"]`)
}
