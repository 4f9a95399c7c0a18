package workspace_test

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/artifact/workspace"
)

func TestResolve(t *testing.T) {
	longest := strings.Repeat("a", 4096)
	for dir, paths := range map[string]map[string][]string{
		"/w/app/": {
			"src/a.css": {
				"src/a.css", " ././src//a.css\n", "x/../src/a.css", "../app/src/a.css", "/w/app/src/a.css", `src\a.css`,
				`"src/a.css"`, "'src/a.css'", "`src/a.css`", "<src/a.css>",
			},
			"café.txt": {`"caf\303\251.txt"`}, "src/x": {`"src\x"`}, "(a)/b (1).": {"(a)/b (1)."},
			`"a`: {`"a`}, `"`: {`"`}, "..a": {"..a"}, "~a": {"~a"}, "1:/a": {"1:/a"}, "{:/a": {"{:/a"}, longest: {longest},
			"outside /w/apple/a": {"/w/apple/a", "../apple/a"}, "outside /W/app/a": {"/W/app/a"},
			"outside /w": {".."}, "outside /a": {"../../../a"}, "outside /w/apq": {"/w/apq"}, "outside ~/a": {"~/a"},
			"outside A:/a": {`a:\a`, "A://a"}, "outside Z:/": {`z:\`},
			"": {"", " ", `""`, ".", "a/..", "/w/app", "/w/app/", "/dev/null", "https://example.com/a", "://a", "\x00a", longest + "a"},
		},
		`c:\Users\me\app`: {
			"new/t.txt":    {`C:\Users\me\app\new\t.txt`, `c:/users/ME/App/new/t.txt`, `\\?\C:\Users\me\app\new\t.txt`, `~\app\new\t.txt`},
			"outside D:/a": {`d:\..\a`}, "outside C:/temp/new": {`"C:\temp\new"`}, "outside C:/Users/me/a": {`..\a`},
		},
		"":             {"a": {"./a"}, "outside /w/a": {"/w/a"}, "outside ../a": {"../a"}, "outside ..": {".."}},
		"/":            {"w/a": {"/w/a", "../w/a"}, "": {"/"}},
		"/home/me/app": {"a": {"~/app/a"}, "outside /home/me/a": {"~/a"}},
		"/root":        {"a": {"~/a"}},
		"/home":        {"outside ~/a": {"~/a"}},
	} {
		for expected, spellings := range paths {
			for _, spelling := range spellings {
				got, outside := workspace.New(dir).ResolvePath(spelling)
				if outside {
					got = "outside " + got
				}
				assert.Equal(t, expected, got, "%q in %q", spelling, dir)
			}
		}
	}
}

func TestIgnored(t *testing.T) {
	for folder := range strings.FieldsSeq(".git .hg .svn node_modules .venv venv __pycache__ dist build .next .cache") {
		assert.True(t, workspace.IsIgnored(folder+"/a"), folder)
		assert.True(t, workspace.IsIgnored("/x/"+folder+"/y/a"), folder)
		assert.False(t, workspace.IsIgnored("scripts/"+folder), folder)
		assert.False(t, workspace.IsIgnored(folder+"s/a"), folder)
	}
}

func FuzzResolve(f *testing.F) {
	for _, spelling := range []string{"../app/a", `"\303\251"`, `\\?\c:\..`, "~/a", "./c:/a", "a/../../..", "\xed\xa0\x80"} {
		f.Add("/home/me/app", spelling)
		f.Add(`C:\app`, spelling)
	}
	f.Fuzz(func(t *testing.T, dir, spelling string) {
		file, outside := workspace.New(dir).ResolvePath(spelling)
		if file == "" || outside {
			return
		}
		// A path that is offered for opening cannot leave the workspace.
		require.Equal(t, "/root/"+file, path.Join("/root", file))
		require.NotContains(t, file, `\`)
	})
}
