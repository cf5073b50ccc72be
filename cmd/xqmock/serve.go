package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/server"
)

var _ = register(serveCommand())

// minMemory leaves room for the program itself and some requests of the largest size.
const minMemory = 32_000_000

type serveFlags struct {
	server.Options
	spec, profile, maxMemory string
}

func serveCommand() *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the vendor API and the control API",
		Example: `  xqmock serve
  xqmock serve --listen 127.0.0.1:0 --speed 0 --seed 1    for tests: a free port, a frozen clock, the same jitter
  xqmock serve --data xq.db                               keep everything across restarts
  xqmock serve --spec openapi.yaml --profile xq.yaml      speak another wire format`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command, &f) },
	}
	flags := command.Flags()
	flags.StringVar(&f.Listen, "listen", "127.0.0.1:4680", "`address` to serve on; port 0 picks a free one")
	flags.Float64Var(&f.Speed, "speed", 1, "virtual seconds in a real one; 0 freezes the clock")
	flags.Int64Var(&f.Seed, "seed", 0, "seed of the retries' jitter (default random)")
	flags.StringVar(&f.Data, "data", "", "`file` that keeps the state across restarts")
	flags.StringVar(&f.spec, "spec", "", "OpenAPI `file` to serve in place of the built-in one")
	flags.StringVar(&f.profile, "profile", "", "profile `file`: a wire format, and settings")
	flags.StringVar(&f.maxMemory, "max-memory", "2GB", "`size` near which new writes get a 507")
	return command
}

func (f *serveFlags) options(command *cobra.Command) (server.Options, error) {
	o := f.Options
	if !(o.Speed >= 0 && o.Speed <= engine.MaxSpeed) { // NaN fails both
		return o, fmt.Errorf("--speed is from 0 (frozen) to %d, not %v", engine.MaxSpeed, o.Speed)
	}
	if _, _, err := net.SplitHostPort(o.Listen); err != nil {
		return o, fmt.Errorf("--listen is a host and a port, such as 127.0.0.1:4680, not %q", o.Listen)
	}
	memory, err := humanize.ParseBytes(f.maxMemory)
	if err != nil || memory < minMemory || memory > math.MaxInt64 {
		return o, fmt.Errorf("--max-memory is a size of at least %s, such as 512MB or 2GB, not %q", humanize.Bytes(minMemory), f.maxMemory)
	}
	o.MaxMemory = int64(memory)
	if !command.Flags().Changed("seed") {
		o.Seed = int64(rand.Int32())
	}
	o.Profile, err = profile.Load(f.spec, f.profile)
	return o, err
}

func serve(command *cobra.Command, f *serveFlags) (err error) {
	o, err := f.options(command)
	if err != nil {
		return err
	}
	debug.SetMemoryLimit(o.MaxMemory)
	s, err := server.Start(o)
	if _, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%w; stop what uses that address, or choose another with --listen", err)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if o.Data != "" && command.Flags().Changed("speed") { // else the stored speed stands
		if err := s.Default.SetSpeed(o.Speed); err != nil {
			return err
		}
	}
	fmt.Fprintf(command.OutOrStdout(), "xqmock is listening on %s\nAPI key: %s\n", s.URL, s.Default.APIKey())
	for _, warning := range o.Profile.Warnings() {
		fmt.Fprintln(command.ErrOrStderr(), "warning:", warning)
	}
	select {
	case <-command.Context().Done():
		return nil
	case err := <-s.Failed:
		return err
	}
}
