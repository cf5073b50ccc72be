package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/xquare/logbook"
	"github.com/xquare/conformance/mock/control"
)

var _ = register(verb(&cobra.Command{
	Use:   "advance DURATION|next",
	Short: "Move the clock, and make the attempts that fall due",
	Example: `  xqmock advance next    jump to the next attempt
  xqmock advance 25h     stored answers expire
  xqmock advance 2d      play a whole retry schedule`,
	Args:      needs(`a duration such as 25h, or "next"`),
	ValidArgs: []string{"next"},
}, advance))

func advance(s *session, args []string) error {
	var clock control.Clock
	err := s.narrate(func() (err error) {
		if args[0] == "next" {
			clock, err = s.AdvanceToNextAttempt(s.ctx)
			return err
		}
		by, err := control.ParseDuration(args[0])
		if err == nil {
			clock, err = s.Advance(s.ctx, by)
		}
		return err
	})
	if err != nil {
		return err
	}
	next := "No attempt is waiting."
	if !clock.NextAttemptAt.IsZero() {
		next = "The next attempt is due in " + logbook.Span(max(0, clock.NextAttemptAt.Sub(clock.Now.Time))) + "."
	}
	s.say("The clock reads %s. %s", clock.Now.Local().Format(time.DateTime), next)
	return s.result(clock)
}
