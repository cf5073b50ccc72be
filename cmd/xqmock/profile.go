package main

import "github.com/spf13/cobra"

var _ = register(profileCommand())

func profileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profile",
		Short: "Draft or check a profile, which binds an OpenAPI document to the ledger",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	command.AddCommand(profileInitCommand(), profileCheckCommand())
	return command
}
