package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/mock/control"
)

var _ = register(resendCommand())

func resendCommand() *cobra.Command {
	var failed bool
	command := &cobra.Command{
		Use:   "resend ID...",
		Short: "Send failed deliveries again, under the same delivery ids",
		Long:  "Send failed deliveries again, under the same delivery ids. The exit code is 1 if one of them fails again.",
		Example: `  xqmock resend dlv_3f9a…
  xqmock resend --failed    all of them, oldest first`,
		Args: func(_ *cobra.Command, ids []string) error {
			if failed == (len(ids) > 0) {
				return errors.New(`resend takes either delivery ids, which "xqmock deliveries" lists, or --failed`)
			}
			return nil
		},
	}
	command.Flags().BoolVar(&failed, "failed", false, "resend every failed delivery")
	return verb(command, func(s *session, ids []string) (err error) {
		if failed {
			if ids, err = s.failedDeliveries(); err != nil {
				return err
			}
		}
		resent, delivered := []control.Delivery{}, 0
		for _, id := range ids {
			if err := s.narrate(func() error {
				d, err := s.Resend(s.ctx, id)
				if resent = append(resent, d); d.Status == "delivered" {
					delivered++
				}
				return err
			}); err != nil {
				return err
			}
		}
		s.say("Resent: %d. Delivered: %d.", len(resent), delivered)
		if err = s.result(resent); err == nil && delivered < len(resent) {
			return errFailed
		}
		return err
	})
}

// failedDeliveries leaves out those of removed endpoints, which can never be resent.
func (s *session) failedDeliveries() (ids []string, err error) {
	endpoints, err := s.Endpoints(s.ctx)
	if err != nil {
		return nil, err
	}
	deliveries, err := s.Deliveries(s.ctx, control.DeliveryFilter{Status: "failed"})
	for _, d := range deliveries {
		if slices.ContainsFunc(endpoints, func(e control.Endpoint) bool { return e.ID == d.EndpointID }) {
			ids = append(ids, d.ID)
		}
	}
	return ids, err
}
