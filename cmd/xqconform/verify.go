package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/review"
	"github.com/xquare/conformance/internal/suite"
	"github.com/xquare/conformance/internal/version"
	_ "github.com/xquare/conformance/scenarios" // fills the suite
)

var _ = register(verifyCommand())

func verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify REPORT",
		Short: "Judge a report's histories again, and check its signature and a policy",
		Long: `Judge a report's histories again, offline, and check that every scenario of its suite is
accounted for. REPORT is a report.json or its folder.

Exit 0: the report is truthful, whatever its level, and meets --key and --policy.
Exit 1: it was edited, or does not meet them.
Exit 2: it, the key or the policy cannot be read.`,
		Example: "  xqconform verify xqconform-report\n  xqconform verify acme/report.json --policy policy.yaml",
		Args:    oneReport,
	}
	openDesk := deskFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		desk, err := openDesk()
		if err != nil {
			return err
		}
		v := desk.Review(args[0])
		if v.Status == review.Unreadable {
			return errors.New(v.Reasons[0])
		}
		tell(command, v, desk.Policy != nil)
		if !v.Status.Good() {
			return errFailed
		}
		return nil
	}
	return command
}

// deskFlags adds --key and --policy. The function that it returns reads the files that they name.
func deskFlags(command *cobra.Command) func() (review.Desk, error) {
	keys := command.Flags().StringArray("key", nil, "require a signature by the public key in this `file` (repeat for any of several)")
	policy := command.Flags().String("policy", "", "accept or refuse by the policy in this `file`")
	return func() (desk review.Desk, err error) {
		desk = review.Desk{Suite: suite.Scenarios(), ToolVersion: version.Number, Now: time.Now()}
		for _, path := range *keys {
			key, err := report.LoadPublicKey(path)
			if err != nil {
				return desk, err
			}
			desk.Keys = append(desk.Keys, key)
		}
		// An empty --policy, as from an unset variable, must not pass for none.
		if command.Flags().Changed("policy") {
			desk.Policy, err = review.LoadPolicy(*policy)
		}
		return desk, err
	}
}

func tell(command *cobra.Command, v review.Review, policy bool) {
	r := v.Report
	say(command, "%s: %s %s, run on %s", v.Path, r.Vendor.Name, r.Vendor.Version, r.StartedAt.UTC().Format(time.DateOnly))
	if v.Truthful() {
		say(command, "Its verdicts follow from its histories, and every scenario of suite %d is accounted for.", r.Suite)
		say(command, "Levels: %s.", levels(r))
		switch {
		case v.Trusted:
			say(command, "Signed with the trusted key %s: it is the word of that key's holder.", v.Signer)
		case v.Signer != "":
			say(command, "Signed with %s, not a key given as trusted: it is the vendor's own word.", v.Signer)
		default:
			say(command, "Not signed: it is the vendor's own word, since histories can be invented.")
		}
		if r.Tool.Version != version.Number {
			say(command, "Release %s wrote it, so the wording of its findings was not compared.", r.Tool.Version)
		}
	}
	status := v.Status
	if policy && !v.Truthful() {
		status = review.Refused + ", as " + status
	}
	say(command, "Result: %s", status)
	for _, reason := range v.Reasons {
		say(command, "  - %s", reason)
	}
}

func levels(r *report.Report) string {
	return "endpoint " + r.Standing(catalog.Endpoint) + ", client " + r.Standing(catalog.Client)
}
