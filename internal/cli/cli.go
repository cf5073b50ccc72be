// Package cli is what the two programs' command lines have in common.
package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/xquare/conformance/internal/yamlfile"
)

// FlagError adds the nearest known flag, or where to find them all.
func FlagError(command *cobra.Command, err error) error {
	var hint string
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var known []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		hint = yamlfile.DidYouMean("--"+unknown.GetSpecifiedName(), known)
	}
	return fmt.Errorf("%w; %s", err, cmp.Or(hint, "see `"+command.CommandPath()+" --help`"))
}
