package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/console"
	"github.com/xquare/conformance/internal/scaffold"
)

var _ = register(initCommand())

func initCommand() *cobra.Command {
	var opts scaffold.Options
	command := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a commented config and hook skeletons",
		Example: `  xqconform init
  xqconform init --side both --lang python
  xqconform init --start 'PORT=$XQ_PORT npm start' --url 'http://127.0.0.1:${XQ_PORT}/hooks/xquare'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if opts.Dir = "."; len(args) == 1 {
				opts.Dir = args[0]
			}
			steps, err := scaffold.Write(opts)
			if err == nil {
				fmt.Fprint(command.OutOrStdout(), console.Safe(steps))
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&opts.Side, "side", "endpoint", "the `side` to judge: endpoint, client or both")
	flags.StringVar(&opts.Language, "lang", "", "the hooks' `language`: "+strings.Join(scaffold.Languages(), ", ")+" (default the folder's own, else shell)")
	flags.StringVar(&opts.URL, "url", "", "the `URL` that receives your webhooks")
	flags.StringVar(&opts.Start, "start", "", "the `command` that starts your service")
	flags.BoolVar(&opts.Force, "force", false, "replace files that exist")
	complete(command, "side", scaffold.Sides...)
	complete(command, "lang", scaffold.Languages()...)
	return command
}
