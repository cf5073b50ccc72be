package main

import (
	"github.com/spf13/cobra"

	"github.com/xquare/conformance/mock/control"
)

var _ = register(verb(&cobra.Command{
	Use:   "resume [ENDPOINT...]",
	Short: "Put paused, failing or disabled endpoints back in service",
	Example: `  xqmock resume             all that are not active
  xqmock resume ep_81c2…`,
}, resume))

func resume(s *session, ids []string) error {
	if len(ids) == 0 {
		endpoints, err := s.Endpoints(s.ctx)
		if err != nil {
			return err
		}
		for _, e := range endpoints {
			if e.Status != "active" {
				ids = append(ids, e.ID)
			}
		}
	}
	resumed := []control.Endpoint{}
	for _, id := range ids {
		e, err := s.ResumeEndpoint(s.ctx, id)
		if err != nil {
			return err
		}
		resumed = append(resumed, e)
		s.say("The endpoint %s, at %s, is %s.", e.ID, e.URL, e.Status)
	}
	if len(ids) == 0 {
		s.say("No endpoint is paused, failing or disabled.")
	} else {
		s.say(`"xqmock resend --failed" sends what has failed meanwhile.`)
	}
	return s.result(resumed)
}
