package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/render"
)

var _ = register(renderCommand())

func renderCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "render REPORT",
		Short: "Make report.html, report.md and junit.xml again from report.json",
		Long: `Make report.html, report.md and junit.xml again from report.json.
REPORT is the file or its folder. It is drawn as it stands: verify checks it.`,
		Example: "  xqconform render xqconform-report\n  xqconform render acme.json --out acme",
		Args:    oneReport,
		RunE: func(command *cobra.Command, args []string) error {
			r, err := report.Load(args[0])
			if err != nil {
				return err
			}
			files, err := render.Renderings(r)
			if err != nil {
				return err
			}
			return publish(command, cmp.Or(out, filepath.Dir(report.Locate(args[0]))), files)
		},
	}
	command.Flags().StringVar(&out, "out", "", "write to this `folder` (default: the report's own)")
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
