package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/xquare/conformance/internal/harness/report/render"
)

const defaultOut = "xqconform-report"

// runBegan is set once the harness has taken charge of the --out folder.
var runBegan bool

// setAsideReport does for a run that ended at a bad flag what any other run does first, so that the
// folder's old report cannot pass for this run's. It reads --out again, since parsing may have stopped short of it.
func setAsideReport(command *cobra.Command) {
	if out := command.Flags().Lookup("out"); runBegan || out == nil || out.DefValue != defaultOut {
		return
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(io.Discard)
	dir := flags.StringP("out", "o", defaultOut, "")
	_ = flags.Parse(os.Args[1:])
	if _, err := os.Stat(*dir); err != nil {
		return
	}
	if folder, err := render.Claim(*dir); err == nil {
		folder.Release()
	}
}
