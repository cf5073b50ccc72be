package main

import (
	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/harness"
	"github.com/xquare/conformance/internal/harness/report/console"
)

var _ = register(doctorCommand())

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Try the vendor and each hook once, and say which level is within reach",
		Long: `Checks the config, starts the vendor, and tries it and each hook once with a clean event or action.
It judges no rule and writes no report. Exit code 0: all of that worked. 2: something did not.`,
		Example: `  xqconform doctor
  xqconform doctor --config staging.yaml --var XQ_TOKEN=...`,
		Args: configByFlag,
	}
	flags := addTargetFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		target, err := flags.parse()
		if err != nil {
			return err
		}
		return harness.Doctor(command.Context(), target, console.New(command.OutOrStdout()))
	}
	return command
}
