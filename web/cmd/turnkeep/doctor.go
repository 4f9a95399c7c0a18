package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/turnkeep/turnkeep/web/assets"
	"github.com/turnkeep/turnkeep/web/doctor"
	"github.com/turnkeep/turnkeep/web/proxy"
)

type doctorCommand struct {
	Upstream string `required:"" placeholder:"URL" help:"Address of Hermes WebUI, such as http://127.0.0.1:8787."`
}

func (c *doctorCommand) Run(ctx context.Context, files fs.FS, out io.Writer) error {
	upstream, err := proxy.NewUpstream(c.Upstream)
	if err != nil {
		return fmt.Errorf("--upstream: %w", err)
	}
	seams, err := assets.Read(files, "seams.json")
	if err != nil {
		return err
	}
	report, err := doctor.Examine(ctx, upstream, seams)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(out, report); err != nil {
		return err
	}
	if !report.Fits() {
		return errors.New("a required seam is missing, so Turnkeep covers this Hermes WebUI in part or not at all")
	}
	return nil
}
