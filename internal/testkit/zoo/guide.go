package zoo

import (
	"errors"
	"fmt"
	"strings"
)

// Names lists the members' names.
func Names() (names []string) {
	for _, m := range Members() {
		names = append(names, m.Name)
	}
	return names
}

// Guide lists the members by family, each with its story and its verdict.
func Guide() string {
	var text strings.Builder
	for _, f := range Families() {
		fmt.Fprintf(&text, "%s\n", f.Title)
		for _, m := range f.Members {
			fmt.Fprintf(&text, "  %-28s %s\n      %s\n", m.Name, m.Verdict(), m.Story)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func unknownName(name string) error {
	const width = 100
	var text strings.Builder
	text.WriteString("the zoo has these vendors:\n")
	for _, f := range Families() {
		line := f.Title + ":"
		for i, m := range f.Members {
			if i == 0 || len(line)+len(m.Name) >= width {
				text.WriteString("\n" + line)
				line = " "
			}
			line += " " + m.Name
		}
		text.WriteString("\n" + line)
	}
	fmt.Fprintf(&text, "\n\nNone is named %q; demo --list tells their stories", name)
	return errors.New(text.String())
}
