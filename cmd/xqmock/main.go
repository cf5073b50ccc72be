// Command xqmock is XQUARE on a laptop: a stateful voucher API, webhook deliveries, and a clock that can be moved.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/xquare/conformance/internal/cli"
	"github.com/xquare/conformance/internal/version"
)

var root = &cobra.Command{
	Use:   "xqmock",
	Short: "XQUARE on your machine: its voucher API, its webhooks, and every retry and idempotency rule",
	Long: `XQUARE on your machine: its voucher API, its webhooks, and every retry and idempotency rule.

Each flag has a variable: --max-memory is XQMOCK_MAX_MEMORY. A flag wins over its variable.`,
	Version: version.Number,
	Example: `  xqmock serve                 serve on http://127.0.0.1:4680
  xqmock serve --speed 3600    play the 44.6 hours of retries in 45 seconds
  xqmock serve --data xq.db    keep everything across restarts`,
	PersistentPreRunE: readVariables,
	SilenceErrors:     true,
	SilenceUsage:      true,
}

// register adds a command, as in: var _ = register(serveCommand()).
// Its RunE returns nil for exit code 0, errFailed for 1, and any other error, which is printed, for 2.
// Its context ends at Ctrl-C.
func register(command *cobra.Command) bool {
	root.AddCommand(command)
	return true
}

// errFailed is a verdict of no, which the command has already explained.
var errFailed = errors.New("failed")

func main() { os.Exit(execute()) }

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	root.SetFlagErrorFunc(cli.FlagError)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFailed):
		return 1
	default:
		fmt.Fprintln(os.Stderr, "xqmock:", err)
		return 2
	}
}

// readVariables gives each flag that was not set the value of its XQMOCK_ variable.
func readVariables(command *cobra.Command, _ []string) (err error) {
	flags := command.Flags()
	flags.VisitAll(func(f *pflag.Flag) {
		name := "XQMOCK_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed && err == nil {
			if err = flags.Set(f.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", name, err)
			}
		}
	})
	return err
}
