package yamlfile

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind is the shape of a Node.
type Kind int

// A key with no value is Null.
const (
	Null Kind = iota
	Scalar
	List
	Mapping
)

// Node is a value of a file, with its place there. Aliases are copies, so a Node is a tree.
type Node struct {
	Kind Kind
	Line int     // of its key, if it has one
	Key  string  // its key in a Mapping, or its index in a List
	Text string  // a Scalar as it was written, so that 1.10 stays "1.10"
	Kids []*Node // of a Mapping or a List, in the file's order

	file    string
	parent  *Node
	tag     string
	written string // what messages show of a Text that was replaced
}

// At follows keys and list indexes. Where the file has none such, it gives a Null node on the line of
// the nearest one above, so that an error about a missing key still has a place.
func (n *Node) At(keys ...string) *Node {
	if len(keys) == 0 {
		return n
	}
	for _, kid := range n.Kids {
		if kid.Key == keys[0] {
			return kid.At(keys[1:]...)
		}
	}
	return n.kid(keys[0], n.Line).At(keys[1:]...)
}

func (n *Node) kid(key string, line int) *Node {
	return &Node{Key: key, Line: line, file: n.file, parent: n}
}

// Path names the node for a reader, as in "waivers[0].rule".
func (n *Node) Path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.Kind == List:
		return n.parent.Path() + "[" + n.Key + "]"
	case n.parent.parent == nil:
		return n.Key
	}
	return n.parent.Path() + "." + n.Key
}

// Errorf makes an *Error at this node. Say what is wrong, then the fix.
func (n *Node) Errorf(format string, args ...any) error {
	return &Error{File: n.file, Line: n.Line, Key: n.Path(), Problem: fmt.Sprintf(format, args...)}
}

// Replace changes a Scalar's text. Shown keeps to what the file says, since the new text may be a secret.
func (n *Node) Replace(text string) {
	if n.written == "" {
		n.written = n.Text
	}
	n.Text = text
}

// Shown words the value for a message.
func (n *Node) Shown() string {
	switch {
	case n.Kind == Null:
		return "nothing"
	case n.Kind == List:
		return "a list"
	case n.Kind == Mapping:
		return "a section with keys"
	case n.written != "":
		return fmt.Sprintf("the value of %.80q", n.written)
	}
	return fmt.Sprintf("%.80q", n.Text)
}

// Value gives the node as encoding/json would: nil, bool, float64, string, []any or map[string]any,
// except that a whole number is an int64. Dates stay text.
func (n *Node) Value() any {
	switch n.Kind {
	case Null:
		return nil
	case List:
		list := make([]any, len(n.Kids))
		for i, kid := range n.Kids {
			list[i] = kid.Value()
		}
		return list
	case Mapping:
		mapping := make(map[string]any, len(n.Kids))
		for _, kid := range n.Kids {
			mapping[kid.Key] = kid.Value()
		}
		return mapping
	}
	switch n.tag {
	case "!!bool":
		return strings.EqualFold(n.Text, "true")
	case "!!int", "!!float":
		if whole, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
			return whole
		}
		if number, err := strconv.ParseFloat(n.Text, 64); err == nil {
			return number
		}
	}
	return n.Text
}
