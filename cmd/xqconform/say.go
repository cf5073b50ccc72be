package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/xquare/conformance/internal/harness/report/console"
	_ "github.com/xquare/conformance/scenarios" // fills the suite
)

// say prints one line, which no text of a vendor's can break or turn into a command to the terminal.
func say(command *cobra.Command, format string, args ...any) {
	fmt.Fprintln(command.OutOrStdout(), strings.ReplaceAll(console.Safe(fmt.Sprintf(format, args...)), "\n", `\n`))
}
