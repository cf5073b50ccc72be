package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/profile/starter"
)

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

func profileInitCommand() *cobra.Command {
	var specPath, out string
	command := &cobra.Command{
		Use:   "init --spec FILE",
		Short: "Write a commented draft of a profile, guessed from the names in a spec",
		Example: `  xqmock profile init --spec api.yaml --out profile.yaml
  xqmock profile init --spec api.yaml | less`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if specPath == "" {
				return errors.New("name the OpenAPI document with --spec")
			}
			doc, err := profile.LoadSpec(specPath)
			if err != nil {
				return err
			}
			printWarnings(cmd.ErrOrStderr(), doc.Warnings)
			text, err := starter.Draft(doc)
			if err != nil {
				return err
			}
			if out == "" {
				_, err = io.WriteString(cmd.OutOrStdout(), text)
				return err
			}
			if err := writeNewFile(out, text); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Read it, correct it, and run:\n  xqmock profile check --spec %s --profile %[1]s\n", out, specPath)
			return nil
		},
	}
	command.Flags().StringVar(&specPath, "spec", "", "an OpenAPI 3.0 or 3.1 document, in JSON or YAML")
	command.Flags().StringVar(&out, "out", "", "the file to make (default: standard output)")
	return command
}

func writeNewFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; remove it, or name another file with --out", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func profileCheckCommand() *cobra.Command {
	var specPath, profilePath string
	command := &cobra.Command{
		Use:   "check [--spec FILE] [--profile FILE]",
		Short: "Try every binding against the spec, and list the scenarios that the profile leaves impossible",
		Long: `Tries every binding against the spec, and lists the scenarios that the profile leaves impossible.

Exit 0: the profile and the spec agree. Exit 1: they do not. Exit 2: one cannot be loaded.`,
		Example: "  xqmock profile check --spec api.yaml --profile profile.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := profile.Load(specPath, profilePath)
			if err != nil {
				return err
			}
			out, info := cmd.OutOrStdout(), p.Info()
			printWarnings(cmd.ErrOrStderr(), p.Warnings())
			fmt.Fprintf(out, "Profile %s, provisional: %t\n%s\nOperations served: %d\n\n", info.Name, info.Provisional, info.Hash, len(p.Operations()))
			problems := printTrials(out, p.Check())
			printLacks(out, p.Impossible())
			if problems > 0 {
				fmt.Fprintf(out, "\nProblems: %d. The profile and the spec disagree.\n", problems)
				return errFailed
			}
			fmt.Fprintln(out, "\nThe profile and the spec agree.")
			return nil
		},
	}
	command.Flags().StringVar(&specPath, "spec", "", "an OpenAPI document (default: the built-in one)")
	command.Flags().StringVar(&profilePath, "profile", "", "the profile to check")
	return command
}

func printWarnings(out io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(out, "warning:", warning)
	}
}

func printTrials(out io.Writer, trials []profile.Trial) (problems int) {
	for _, t := range trials {
		verdict := "ok"
		switch {
		case t.Unbound:
			verdict = "unbound"
		case len(t.Problems) > 0:
			verdict = "PROBLEM"
		case t.Untried:
			verdict = "untried"
		}
		fmt.Fprintf(out, "  %-8s %s\n", verdict, t.Subject)
		for _, problem := range t.Problems {
			fmt.Fprintf(out, "%13s%s\n", "", problem)
		}
		for _, note := range t.Notes {
			fmt.Fprintf(out, "%13snote: %s\n", "", note)
		}
		problems += len(t.Problems)
	}
	return problems
}

func printLacks(out io.Writer, lacks []profile.Lack) {
	if len(lacks) == 0 {
		fmt.Fprintln(out, "\nEvery scenario is possible.")
	}
	const width = 100
	for _, lack := range lacks {
		fmt.Fprintf(out, "\nImpossible without %s (%d):\n", lack.What, len(lack.Scenarios))
		line := " "
		for _, id := range lack.Scenarios {
			if len(line)+len(id) >= width {
				fmt.Fprintln(out, line)
				line = " "
			}
			line += " " + id
		}
		fmt.Fprintln(out, line)
	}
}
