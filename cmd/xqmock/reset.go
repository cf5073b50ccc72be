package main

import "github.com/spf13/cobra"

var _ = register(verb(&cobra.Command{
	Use:   "reset",
	Short: "Make a Space as new",
	Long: `Make a Space as new, with its clock at the real time. It keeps its API keys, its speed, its chaos
and the endpoints of --forward-to. The sample vouchers come back unspent.`,
	Example: "  xqmock reset",
	Args:    cobra.NoArgs,
}, func(s *session, _ []string) error {
	if err := s.Reset(s.ctx); err != nil {
		return err
	}
	s.say("The Space %s is as new.", s.ID)
	return s.result(s.Space)
}))
