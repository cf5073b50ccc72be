package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var typeScript = language{
	scalars: map[string]string{"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"},
	any:     "unknown",
	list:    func(item string) string { return "Array<" + item + ">" },
	choice:  func(quoted []string) string { return strings.Join(quoted, " | ") },
}

// routes is the table from which lib/space.js makes its methods.
func (a *api) routes() string {
	var rows []string
	for _, o := range a.operations {
		rows = append(rows, fmt.Sprintf(`  %q: {"method": %q, "path": %q, "list": %t}`, o.id, o.method, o.path, o.list))
	}
	return "{\n" + strings.Join(rows, ",\n") + "\n}\n"
}

func (a *api) typeScript() string {
	text := "// " + notice + "\n"
	for _, name := range slices.Sorted(maps.Keys(a.objects)) {
		s := a.objects[name]
		text += fmt.Sprintf("\n/** %s */\nexport interface %s %s\n", s.Description, name, members(fields(s), ""))
	}
	text += "\n/** The control API of one Space. A list comes whole, oldest first. */\nexport interface Operations {\n"
	for _, o := range a.operations {
		var parameters []string
		for _, v := range o.variables {
			parameters = append(parameters, v.name+": "+typeScript.typeOf(v.schema))
		}
		if len(o.input) > 0 {
			parameters = append(parameters, "input"+optional(o.input[0])+": "+members(o.input, "  "))
		}
		text += fmt.Sprintf("  /** %s */\n  %s(%s): Promise<%s>;\n", o.summary, o.id, strings.Join(parameters, ", "), typeScript.resultOf(o, "void"))
	}
	return text + "}\n"
}

func members(all []field, indent string) string {
	text := "{\n"
	for _, f := range all {
		if f.remark != "" {
			text += indent + "  /** " + f.remark + " */\n"
		}
		text += indent + "  " + f.name + optional(f) + ": " + typeScript.typeOf(f.schema) + ";\n"
	}
	return text + indent + "}"
}

func optional(f field) string {
	if f.required {
		return ""
	}
	return "?"
}
