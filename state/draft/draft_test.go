package draft

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

var (
	localFile  = record.File{ID: "1", Name: "a"}
	localCopy  = record.File{ID: "2", Name: "a"}
	descriptor = record.File{Name: "a"}
	otherFile  = record.File{ID: "3", Name: "b"}
)

func newContent(text string, files ...record.File) record.Content {
	return record.Content{Text: text, Files: files}
}

func TestMergeKeepsAllOfBoth(t *testing.T) {
	for _, test := range [][3]record.Content{
		{newContent("a"), newContent("b"), newContent("a\n\nb")},
		{newContent("a"), newContent("a b"), newContent("a\n\na b")},
		{newContent("not now"), newContent("no"), newContent("not now\n\nno")},
		{newContent("a\n\nb"), newContent("b"), newContent("a\n\nb")},
		{newContent("a"), newContent("a\n\nb"), newContent("a\n\nb")},
		{newContent(""), newContent(" "), newContent(" ")},
		{newContent("", localFile), newContent("", otherFile, localFile), newContent("", localFile, otherFile)},
		{newContent("", localFile), newContent("", localCopy), newContent("", localFile, localCopy)},
		{newContent("", descriptor), newContent("", localFile), newContent("", localFile)},
		{newContent("", localFile), newContent("", descriptor), newContent("", localFile)},
	} {
		assert.Equal(t, test[2], MergeContent(test[0], test[1]))
	}
}

func TestAbsorbSendKeepsAnExistingLocalFile(t *testing.T) {
	d := Draft{content: newContent("", localCopy)}
	otherFiles, isAbsorbed := d.AbsorbSend(newContent("", localFile, otherFile))
	assert.Equal(t, []record.File{otherFile}, otherFiles)
	assert.False(t, isAbsorbed)
	assert.Equal(t, newContent("", localCopy), d.content)
}

// saveContent writes a draft to the server, which acknowledges it at a moment.
func saveContent(d *Draft, saved record.Content, now ticket.Moment) {
	d.setContent(saved)
	d.serverCopy = copyRead
	d.state.applyTrigger(changed)
	d.BeginSave()
	d.EndSave(true, now, 0)
}

func TestWhichServerDraftsAreForeign(t *testing.T) {
	long := strings.Repeat("x", serverMaxCodePoints)
	var many []record.File
	for i := range serverMaxFiles + 1 {
		many = append(many, record.File{Name: strconv.Itoa(i)})
	}
	for name, test := range map[string]struct {
		written, seen record.Content
		foreign       bool
	}{
		"ours":               {newContent("a"), newContent("a"), false},
		"other text":         {newContent("a"), newContent("b"), true},
		"empty":              {newContent("a"), newContent(""), false},
		"our cut text":       {newContent(long + "y"), newContent(long), false},
		"a shorter text":     {newContent(long + "y"), newContent(long[1:]), true},
		"our file":           {newContent("", localFile), newContent("", descriptor), false},
		"another file":       {newContent("", localFile), newContent("", otherFile), true},
		"another size":       {newContent("", localFile), newContent("", record.File{Name: "a", Size: 1}), true},
		"another first file": {newContent("", localFile, otherFile), newContent("", record.File{Name: "c"}, otherFile), true},
		"our cut files":      {newContent("", many...), newContent("", many[:serverMaxFiles]...), false},
		"our text, a file":   {newContent("a"), newContent("a", otherFile), false},
	} {
		var d Draft
		saveContent(&d, test.written, 1)
		saveContent(&d, newContent("later"), 2)
		assert.Equal(t, test.foreign, d.checkForeign(test.seen, 3), name)
	}
}

func TestOlderReadIsIgnored(t *testing.T) {
	var d Draft
	assert.True(t, d.checkForeign(newContent("b"), 5))
	assert.False(t, d.checkForeign(newContent("a"), 4))
	assert.True(t, d.checkForeign(newContent("c"), 5))
}

func TestAnEmptyDraftCountsOnlyAfterOurWriteHasEnded(t *testing.T) {
	d := Draft{state: Saving, server: server{deferred: &foreignDraft{}}}
	assert.False(t, d.checkForeign(newContent(""), 1))
	d.EndSave(true, 2, 0)
	assert.False(t, d.checkForeign(newContent(""), 2))
	assert.True(t, d.checkForeign(newContent(""), 3))
}

func TestForgottenEchoIsNotForeignToAnOlderRead(t *testing.T) {
	var d Draft
	for i := range maxEchoes + 1 {
		saveContent(&d, newContent(strconv.Itoa(i)), ticket.Moment(i+1))
	}
	assert.False(t, d.checkForeign(newContent("0"), 1), "the read began while the server held it")
	assert.False(t, d.checkForeign(newContent("1"), 100))
	assert.True(t, d.checkForeign(newContent("0"), 100))
}

func TestAdoptKeepsWhatTheOtherWriterCannotHaveSeen(t *testing.T) {
	long := strings.Repeat("x", serverMaxCodePoints)
	for name, test := range map[string]struct {
		before   func(*Draft)
		expected record.Content
		writes   bool
	}{
		"saved":            {func(d *Draft) { saveContent(d, newContent("ours"), 5) }, newContent("theirs"), false},
		"saved, with file": {func(d *Draft) { saveContent(d, newContent("ours", localFile), 5) }, newContent("theirs", localFile), false},
		"saved later":      {func(d *Draft) { saveContent(d, newContent("ours"), 6) }, newContent("ours\n\ntheirs"), true},
		"cleared later":    {func(d *Draft) { saveContent(d, newContent(""), 6) }, newContent("theirs"), true},
		"unsaved":          {func(d *Draft) { d.setContent(newContent("ours")) }, newContent("ours\n\ntheirs"), true},
		"unsaved file":     {func(d *Draft) { d.setContent(newContent("", localFile)) }, newContent("theirs", localFile), true},
		"unsaved clear":    {func(d *Draft) { d.ClearForSend(false) }, newContent("theirs"), false},
		"saved whole":      {func(d *Draft) { saveContent(d, newContent(long), 5) }, newContent("theirs"), false},
		"saved in part":    {func(d *Draft) { saveContent(d, newContent(long+"y"), 5) }, newContent(long + "y\n\ntheirs"), true},
	} {
		d := Draft{server: server{serverCopy: copyRead}}
		test.before(&d)
		d.adoptContent(newContent("theirs"), 5)
		assert.True(t, test.expected.Equal(d.content), name)
		assert.Equal(t, test.writes, d.BeginSave(), name)
	}
}

func TestAnAdoptedDraftCanBeClearedElsewhere(t *testing.T) {
	var d Draft
	d.adoptContent(newContent("theirs"), 1)
	assert.True(t, d.checkForeign(newContent(""), 2))
}

func TestAForeignDraftThatIncludesOursDisplacesNothing(t *testing.T) {
	for seen, displaced := range map[string]string{"ours, and more": "", "theirs": "ours"} {
		var d Draft
		saveContent(&d, newContent("ours"), 1)
		assert.Equal(t, displaced, d.adoptContent(newContent(seen), 2), seen)
	}
}

func typeText(d *Draft, text, revision string) *record.Draft {
	d.setContent(newContent(text))
	return d.TakeRecord(revision)
}

func TestALaterRevisionReplacesAnEarlierOne(t *testing.T) {
	var one, two Draft
	first, second := typeText(&one, "long text", "1.1"), typeText(&one, "short", "1.2")
	two.ApplyRecord(first, false, 0, 0)
	two.ApplyRecord(second, false, 0, 0)
	two.ApplyRecord(second, false, 0, 0)
	assert.Equal(t, "short", two.content.Text)
	assert.False(t, two.isRecordDirty)

	two.ApplyRecord(first, false, 0, 0)
	assert.Equal(t, "short", two.content.Text)
	assert.True(t, two.isRecordDirty, "storage holds the earlier revision")
	assert.Equal(t, "2:1.2", two.TakeRecord("2.1").Revision)
}

func TestConcurrentRevisionsConverge(t *testing.T) {
	for _, test := range [][3]string{{"a", "b", "b\n\na"}, {"same", "same", "same"}} {
		var one, two Draft
		fromOne, fromTwo := typeText(&one, test[0], "1.1"), typeText(&two, test[1], "2.1")
		for round := range 2 {
			one.ApplyRecord(fromTwo, false, 0, 0)
			two.ApplyRecord(fromOne, false, 0, 0)
			fromOne, fromTwo = one.TakeRecord("1."+strconv.Itoa(round+2)), two.TakeRecord("2."+strconv.Itoa(round+2))
		}
		assert.Equal(t, []string{test[2], test[2], fromOne.Revision}, []string{one.content.Text, two.content.Text, fromTwo.Revision})
	}
}

func TestOfTwoEqualDraftsTheGreaterRevisionStays(t *testing.T) {
	var d Draft
	typeText(&d, "same", "2.1")
	d.ApplyRecord(typeText(&Draft{}, "same", "1.1"), false, 0, 0)
	assert.Equal(t, "1:2.1", d.TakeRecord("2.2").Revision)
}

func TestRevisionsTooFarApartAreBothKept(t *testing.T) {
	for behind, expected := range map[int]string{maxAncestors: "last", maxAncestors + 1: "first\n\nlast"} {
		var one, two Draft
		two.ApplyRecord(typeText(&one, "first", "a"), false, 0, 0)
		for i := range behind - 1 {
			typeText(&one, strconv.Itoa(i), "b"+strconv.Itoa(i))
		}
		two.ApplyRecord(typeText(&one, "last", "c"), false, 0, 0)
		assert.Equal(t, expected, two.content.Text)
	}
}

func TestOnlyADraftFromStorageIsWrittenToTheServer(t *testing.T) {
	for _, isFromStorage := range []bool{false, true} {
		d := Draft{server: server{serverCopy: copyRead}}
		d.ApplyRecord(typeText(&Draft{}, "text", "1.1"), isFromStorage, 0, 0)
		assert.Equal(t, isFromStorage, d.BeginSave())
	}
}

func TestAReadFromBeforeAnotherTabsRevisionDoesNotReplaceIt(t *testing.T) {
	var one, two Draft
	saveContent(&one, newContent("newer"), 1)
	two.ApplyRecord(one.TakeRecord("1.1"), false, 5, 0)
	two.adoptContent(newContent("older"), 4)
	assert.Equal(t, "newer\n\nolder", two.content.Text)
}

func TestTheStartOfWhatAnotherTabSentIsNotForeign(t *testing.T) {
	// The server may have been given it while it was typed.
	var one, two Draft
	two.ApplyRecord(typeText(&one, "good day", "1.1"), false, 0, 0)
	one.ClearForSend(false)
	two.ApplyRecord(one.TakeRecord("1.2"), false, 0, 0)
	assert.False(t, two.checkForeign(newContent("good"), 1))
}

func TestFileContainsItsDescriptorButNotAnotherCopy(t *testing.T) {
	assert.True(t, containsContent(newContent("", localFile), newContent("", descriptor)))
	assert.False(t, containsContent(newContent("", localFile), newContent("", localCopy)))
}

func TestContentWithoutACopyIsStoredAgain(t *testing.T) {
	var d Draft
	first, second := Location{"a", "drafts/1/"}, Location{"a", "drafts/2/"}
	stored := typeText(&d, "text", "1.1")
	d.TrackCopy(first, stored.Revision)
	d.TrackCopy(second, stored.Revision)
	d.HandleRecordDeleted(first, 0)
	assert.False(t, d.isRecordDirty)
	d.HandleRecordDeleted(second, 0)
	assert.True(t, d.isRecordDirty)
}

func TestAMergeThatAddsNoInputYieldsToASend(t *testing.T) {
	var one, two Draft
	typed, empty := typeText(&one, "text", "1.1"), typeText(&two, "", "2.1")
	two.ApplyRecord(typed, false, 0, 0)
	merged := two.TakeRecord("2.2")
	one.ClearForSend(false)
	cleared := one.TakeRecord("1.2")
	one.ApplyRecord(empty, false, 0, 0)
	one.ApplyRecord(merged, false, 0, 0)
	two.ApplyRecord(cleared, false, 0, 0)
	assert.Equal(t, []string{"", ""}, []string{one.content.Text, two.content.Text})
}

func TestTextThatAnotherTabTypesAgainAfterASendIsKept(t *testing.T) {
	var one, two Draft
	one.adoptContent(newContent("yes"), 1)
	one.ClearForSend(false)
	cleared, typed := one.TakeRecord("1.1"), typeText(&two, "yes", "2.1")
	one.ApplyRecord(typed, false, 0, 0)
	two.ApplyRecord(cleared, false, 0, 0)
	assert.Equal(t, []string{"yes", "yes"}, []string{one.content.Text, two.content.Text})
}

func TestASendsClearWaitsForStorage(t *testing.T) {
	var d Draft
	saveContent(&d, newContent("text"), 1)
	d.ClearForSend(true)
	assert.False(t, d.BeginSave())
	d.ConfirmStored()
	assert.True(t, d.BeginSave())
}
