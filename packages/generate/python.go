package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var python = language{
	scalars: map[string]string{"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"},
	any:     "Any",
	list:    func(item string) string { return "list[" + item + "]" },
	choice:  func(quoted []string) string { return "Literal[" + strings.Join(quoted, ", ") + "]" },
}

const pythonHead = `"""The control API's types, and its operations on one Space."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

if TYPE_CHECKING:
    from typing_extensions import NotRequired

OMITTED: Any = ...  # None is sent, as null
`

const pythonOperations = `

class Operations(ABC):
    """The control API of one Space. A list comes whole, oldest first."""

    @abstractmethod
    def _call(self, method: str, path: str, variables: dict[str, object], fields: dict[str, object]) -> object: ...

    @abstractmethod
    def _list(self, path: str, fields: dict[str, object]) -> object: ...
`

func (a *api) python() string {
	text := "# " + notice + "\n" + pythonHead
	for _, name := range slices.Sorted(maps.Keys(a.objects)) {
		text += fmt.Sprintf("\n\nclass %s(TypedDict):\n    \"\"\"%s\"\"\"\n\n", name, a.objects[name].Description)
		for _, f := range fields(a.objects[name]) {
			kind := python.typeOf(f.schema)
			if !f.required {
				kind = "NotRequired[" + kind + "]"
			}
			text += "    " + f.name + ": " + kind + "\n"
		}
	}
	text += pythonOperations
	for _, o := range a.operations {
		text += pythonMethod(o)
	}
	return text
}

// wordStart finds the two places to split listAPIKeys.
var wordStart = regexp.MustCompile(`API|[A-Z]`)

func pythonMethod(o operation) string {
	parameters, remarks := []string{"self"}, ""
	for _, v := range o.variables {
		parameters = append(parameters, v.name+": "+python.typeOf(v.schema))
	}
	for i, f := range o.input {
		if i == 0 {
			parameters = append(parameters, "*")
		}
		parameter := f.name + ": " + python.typeOf(f.schema)
		if !f.required {
			parameter += " = OMITTED"
		}
		parameters = append(parameters, parameter)
		if f.remark != "" {
			remarks += "        " + f.name + ": " + f.remark + "\n"
		}
	}
	if remarks != "" {
		remarks = "\n\n" + remarks + "        "
	}
	result := python.resultOf(o, "None")
	call := fmt.Sprintf("self._call(%q, %q, %s, %s)", o.method, o.path, dictionary(o.variables), dictionary(o.input))
	if o.list {
		call = fmt.Sprintf("self._list(%q, %s)", o.path, dictionary(o.input))
	}
	if o.answer != nil {
		call = "return cast(" + result + ", " + call + ")"
	}
	return fmt.Sprintf("\n    def %s(%s) -> %s:\n        \"\"\"%s%s\"\"\"\n        %s\n",
		strings.ToLower(wordStart.ReplaceAllString(o.id, "_$0")), strings.Join(parameters, ", "), result, o.summary, remarks, call)
}

func dictionary(all []field) string {
	var pairs []string
	for _, f := range all {
		pairs = append(pairs, fmt.Sprintf("%q: %[1]s", f.name))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
