package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"os"
	"strings"

	"github.com/turnkeep/turnkeep/web/demo"
	"github.com/turnkeep/turnkeep/web/protocol"
	"github.com/turnkeep/turnkeep/web/proxy"
)

type serveCommand struct {
	Upstream  string   `xor:"backend" placeholder:"URL" help:"Address of Hermes WebUI, such as http://127.0.0.1:8787."`
	Gateway   string   `xor:"backend" placeholder:"URL" help:"Runs API that answers the reference page in place of the scripted agent."`
	Listen    string   `default:"127.0.0.1:8788" placeholder:"HOST:PORT" help:"Address to serve, by default ${default}. Port 0 picks a free port. Any address but loopback needs a password in Hermes WebUI."`
	BasePath  string   `placeholder:"PATH" help:"Serve under a path, such as /chat."`
	AllowHost []string `placeholder:"NAME" help:"Host names to accept on loopback although no password is set."`
}

// Validate runs after parsing.
func (c *serveCommand) Validate() error {
	for _, name := range c.AllowHost {
		if name == "" || strings.ContainsAny(name, "/* ") {
			return fmt.Errorf("--allow-host: %q is not a host name like chat.example.com", name)
		}
	}
	if c.Gateway == "" {
		return nil
	}
	if _, err := proxy.ParseBaseURL(c.Gateway); err != nil {
		return fmt.Errorf("--gateway: %w", err)
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context, files fs.FS, out io.Writer) error {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen needs an address like 127.0.0.1:8788: %w", err)
	}
	logger := log.New(os.Stderr, "", log.LstdFlags)
	guard := &proxy.Guard{Exposed: !address.IP.IsLoopback(), AllowHosts: c.AllowHost}
	subject := "the reference page"
	if c.Upstream == "" {
		backend := demo.New(demo.Options{GatewayURL: strings.TrimRight(c.Gateway, "/")})
		defer backend.Close()
		err = guardReferencePage(guard, files, backend)
	} else {
		subject = "Hermes WebUI"
		err = c.guardProxy(ctx, guard, files, logger)
	}
	if err != nil {
		return err
	}
	// The streams of a socket pass the guard one by one, as those over HTTP do.
	api := protocol.New(guard.Next)
	defer api.Close()
	guard.Next, api.Front = api, guard
	if guard.Exposed {
		if err := guard.CheckLogin(ctx); err != nil {
			return fmt.Errorf("will not serve %s, which other machines can reach: %w", c.Listen, err)
		}
	}
	handler, err := proxy.Mount(c.BasePath, guard)
	if err != nil {
		return fmt.Errorf("--base-path: %w", err)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot serve %s (%w); choose another port with --listen", c.Listen, errors.Unwrap(err))
	}
	_, _ = fmt.Fprintf(out, "Turnkeep is serving %s at http://%s%s/\n",
		subject, listener.Addr(), strings.TrimSuffix(c.BasePath, "/"))
	return serveUntilDone(ctx, listener, handler, logger)
}

// guardProxy sets guard.Next to the reverse proxy.
func (c *serveCommand) guardProxy(ctx context.Context, guard *proxy.Guard, files fs.FS, logger *log.Logger) error {
	upstream, err := proxy.NewUpstream(c.Upstream)
	if err != nil {
		return fmt.Errorf("--upstream: %w", err)
	}
	// On loopback this is only a warning, so that the two servers may start in either order.
	if err := upstream.CheckLogin(ctx); err != nil && !proxy.IsUnsafe(err) && !guard.Exposed {
		logger.Printf("warning: %v. Start Hermes WebUI, or correct --upstream.", err)
	}
	guard.CheckLogin = upstream.CheckLogin
	guard.Next, err = proxy.New(proxy.Options{Upstream: upstream, Assets: files, Log: logger})
	return err
}
