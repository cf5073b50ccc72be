package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/harness"
	"github.com/xquare/conformance/internal/harness/report/console"
)

var _ = register(&cobra.Command{
	Use:       "explain RULE",
	Short:     "Show a rule's obligation, its source and the usual fixes",
	Example:   "  xqconform explain endpoint.dedupe",
	ValidArgs: harness.RuleIDs(),
	RunE: func(command *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one rule, as in `xqconform explain endpoint.dedupe`; `xqconform list rules` shows them")
		}
		rule, scenarios, err := harness.Explain(args[0])
		if err == nil {
			console.New(command.OutOrStdout()).Explain(rule, scenarios)
		}
		return err
	},
})
