package main

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/harness"
	"github.com/xquare/conformance/internal/harness/report/console"
)

var _ = register(listCommand())

func listCommand() *cobra.Command {
	var selection harness.Selection
	command := &cobra.Command{
		Use:   "list [rules|scenarios]",
		Short: "Show the rules and the scenarios",
		Long:  "Shows the rules and the scenarios. With the filters of run, it shows what that run would play.",
		Example: `  xqconform list rules
  xqconform list scenarios --side client
  xqconform list --label outage --format json`,
		ValidArgs: []string{"rules", "scenarios"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
	}
	addSelectionFlags(command, &selection)
	format := command.Flags().String("format", "text", "write in this `format`: text, json, or markdown for the rule reference")
	complete(command, "format", "text", "json", "markdown")
	command.RunE = func(command *cobra.Command, args []string) error {
		listing, err := harness.List(selection)
		if err != nil {
			return err
		}
		switch out := console.New(command.OutOrStdout()); *format {
		case "text":
			if !slices.Contains(args, "scenarios") {
				out.Rules(listing.Rules)
			}
			if !slices.Contains(args, "rules") {
				out.Scenarios(listing.Scenarios)
			}
		case "markdown":
			out.RuleReference(listing.Rules)
		case "json":
			encoder := json.NewEncoder(command.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(listing)
		default:
			return fmt.Errorf("--format %q is no format; choose text, json or markdown", *format)
		}
		return nil
	}
	return command
}
