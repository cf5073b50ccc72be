package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/harness"
	"github.com/xquare/conformance/internal/harness/report"
	"github.com/xquare/conformance/internal/harness/report/render"
	"github.com/xquare/conformance/internal/version"
)

var _ = register(renderCommand())

func renderCommand() *cobra.Command {
	var out string
	var all bool
	command := &cobra.Command{
		Use:   "render REPORT",
		Short: "Make report.html, report.md and junit.xml again from report.json",
		Long: `Make report.html, report.md and junit.xml again from report.json.
REPORT is the file or its folder. It is verified first.

Exit 0: the files were written. Exit 1: the report is not truthful, and nothing was written.
Exit 2: it cannot be read.`,
		Example: "  xqconform render xqconform-report\n  xqconform render acme.json --out acme --all",
		Args:    oneReport,
		RunE: func(command *cobra.Command, args []string) error {
			r, err := report.Load(args[0])
			if err != nil {
				return err
			}
			if differences := r.Verify(harness.Suite(), version.Number); len(differences) > 0 {
				say(command, "%s is not truthful, so nothing was written. Do not rely on a page that came with it.", report.Locate(args[0]))
				sayReasons(command, differences)
				return errFailed
			}
			r.Reword(harness.Suite())
			files, err := render.Renderings(r, all)
			if err != nil {
				return err
			}
			return publish(command, cmp.Or(out, filepath.Dir(report.Locate(args[0]))), files)
		},
	}
	command.Flags().StringVar(&out, "out", "", "write to this `folder` (default: the report's own)")
	command.Flags().BoolVar(&all, "all", false, "put every scenario's whole timeline in report.html, however large that makes it")
	return command
}

func oneReport(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one report.json, or its folder, as in: %s xqconform-report", command.CommandPath())
	}
	return nil
}

func publish(command *cobra.Command, dir string, files []render.File) error {
	if err := render.Replace(dir, files...); err != nil {
		return err
	}
	for _, f := range files {
		say(command, "Wrote %s", filepath.Join(dir, f.Name))
	}
	return nil
}
