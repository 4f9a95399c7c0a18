// Command turnkeep serves Hermes WebUI with Turnkeep in its page, or the reference page on its own.
package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/turnkeep/turnkeep/web/assets"
)

// The build sets this from package.json.
var version = "dev"

// Each command's Run method can take a context.Context, the assets as an fs.FS, and standard
// output as an io.Writer.
type commands struct {
	Serve  serveCommand  `cmd:"" default:"withargs" help:"Serve Hermes WebUI through the proxy or, with no --upstream, the reference page. This is the default command."`
	Doctor doctorCommand `cmd:"" help:"Check that Turnkeep fits a running Hermes WebUI, and whether that is safe to expose."`
	Replay replayCommand `cmd:"" help:"Run a trace from the status panel through the core, and print its decisions."`

	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal terminates the process immediately.
	context.AfterFunc(ctx, stop)
	parser := newParser(ctx, assets.Built(), os.Stdout)
	parser.FatalIfErrorf(runCommand(parser, os.Args[1:]))
}

func newParser(ctx context.Context, files fs.FS, out io.Writer) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("turnkeep"),
		kong.Description("Turnkeep keeps each message, draft and file of an agent chat in its own conversation."),
		kong.DefaultEnvars("TURNKEEP"),
		kong.ConfigureHelp(kong.HelpOptions{WrapUpperBound: 100}),
		kong.Help(printHelp),
		kong.Vars{"version": "turnkeep " + version},
		kong.Writers(out, os.Stderr),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.BindTo(files, (*fs.FS)(nil)),
		kong.BindTo(out, (*io.Writer)(nil)),
	)
}

// printHelp adds the default command's flags to the top-level help, since most users need only those.
func printHelp(options kong.HelpOptions, command *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, command); err != nil || command.Selected() != nil {
		return err
	}
	serve, err := kong.Trace(command.Kong, []string{"serve"})
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintln(command.Stdout)
	return kong.DefaultHelpPrinter(options, serve)
}

func runCommand(parser *kong.Kong, args []string) error {
	command, err := parser.Parse(args)
	if err != nil {
		return err
	}
	return command.Run()
}
