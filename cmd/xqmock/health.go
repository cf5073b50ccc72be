package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/xquare/logbook"
	"github.com/xquare/conformance/mock/control"
)

var _ = register(healthCommand())

func healthCommand() *cobra.Command {
	var r remote
	command := &cobra.Command{
		Use:     "health",
		Short:   "Exit with 0 if a mock answers, and with 1 if none does",
		Example: "  until xqmock health; do sleep 1; done",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var health control.Health
			if err := r.greet(command.Context(), func(ctx context.Context) (err error) {
				health, err = r.Health(ctx)
				return err
			}); err != nil {
				fmt.Fprintln(command.ErrOrStderr(), "xqmock:", err)
				return errFailed // Docker reserves 2 in a health check
			}
			line := []byte("A mock answers at " + r.URL + ".\n")
			if r.json {
				line = logbook.AppendJSON(nil, health)
			}
			_, err := command.OutOrStdout().Write(line)
			return err
		},
	}
	r.addFlags(command)
	return command
}
