package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/report/render"
)

var _ = register(summaryCommand())

func summaryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "summary DIR...",
		Short: "Verify many vendors' reports, and make one table as HTML and CSV",
		Long: `Verify many vendors' reports, and write summary.html and summary.csv.
A DIR is a report, a report's folder, or a folder of either. A report that cannot be read is listed
with the cause, and the rest go on.

Exit 0: every report is verified, or with --policy accepted.
Exit 1: the table was written, and some report in it is not.
Exit 2: no table could be made.`,
		Example: "  xqconform summary inbox --policy policy.yaml --out today",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the folders that hold the reports, as in: xqconform summary inbox")
			}
			return nil
		},
	}
	out := command.Flags().String("out", ".", "write to this `folder`")
	openDesk := deskFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		desk, err := openDesk()
		if err != nil {
			return err
		}
		var verdict error
		reviews := desk.ReviewAll(args)
		for _, v := range reviews {
			if r := v.Report; v.Status.Good() {
				say(command, "%-12s  %s: %s, %s", v.Status, v.Path, r.Vendor.Name, levels(r))
			} else {
				say(command, "%-12s  %s: %s", v.Status, v.Path, v.Reasons[0])
				verdict = errFailed
			}
		}
		files, err := render.Summary(reviews, desk.Now)
		if err != nil {
			return err
		}
		if err := publish(command, *out, files); err != nil {
			return err
		}
		return verdict
	}
	return command
}
