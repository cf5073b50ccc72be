package yamlfile

import (
	"encoding"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Decode stores the node in what target points to, and returns the first mistake as an *Error.
//
// Struct fields are named by their yaml tags, and the fields of an embedded struct count as its
// parent's. A key that no field takes is a mistake, unless it begins with "x-", which gives anchors a
// home. A missing or empty value leaves the target as it was, so set defaults first. A string takes
// any scalar as it was written, and a slice takes a lone scalar as a list of one. Maps with string
// keys, pointers, time.Duration, any, *Node and encoding.TextUnmarshaler work too.
func (n *Node) Decode(target any) error { return n.decode(reflect.ValueOf(target).Elem()) }

func (n *Node) decode(v reflect.Value) error {
	if n.Kind == Null {
		return nil
	}
	switch target := v.Addr().Interface().(type) {
	case **Node:
		*target = n
		return nil
	case *any:
		*target = n.Value()
		return nil
	case *time.Duration:
		d, err := time.ParseDuration(strings.ReplaceAll(n.Text, " ", ""))
		if err != nil {
			return n.wanted("a duration with its unit, such as 500ms, 5s or 2m")
		}
		*target = d
		return nil
	case encoding.TextUnmarshaler:
		if n.Kind != Scalar {
			return n.wanted("a single value")
		}
		if err := target.UnmarshalText([]byte(n.Text)); err != nil {
			return n.Errorf("%v", err)
		}
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return n.decode(v.Elem())
	case reflect.Struct:
		return n.decodeStruct(v)
	case reflect.Map:
		return n.decodeMap(v)
	case reflect.Slice:
		return n.decodeSlice(v)
	}
	return n.decodeScalar(v)
}

func (n *Node) wanted(what string) error { return n.Errorf("found %s; write %s", n.Shown(), what) }

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func (n *Node) decodeScalar(v reflect.Value) error {
	switch {
	case v.Kind() == reflect.String:
		if n.Kind != Scalar {
			return n.wanted("text, in quotes if it begins with { or [ or contains ': '")
		}
		v.SetString(n.Text)
	case v.Kind() == reflect.Bool:
		truth, ok := truths[strings.ToLower(n.Text)]
		if !ok {
			return n.wanted("true or false")
		}
		v.SetBool(truth)
	case v.CanInt():
		whole, err := strconv.ParseInt(strings.ReplaceAll(n.Text, "_", ""), 10, v.Type().Bits())
		if err != nil {
			return n.wanted("a whole number")
		}
		v.SetInt(whole)
	case v.CanFloat():
		number, err := strconv.ParseFloat(n.Text, 64)
		if err != nil {
			return n.wanted("a number")
		}
		v.SetFloat(number)
	default:
		panic("yamlfile: cannot decode into " + v.Type().String())
	}
	return nil
}

func (n *Node) decodeSlice(v reflect.Value) error {
	items := n.Kids
	switch n.Kind {
	case Scalar:
		items = []*Node{n}
	case Mapping:
		return n.wanted("a list, with a - before each item")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if item.Kind == Null {
			return item.Errorf("this item is empty; fill it in or remove it")
		}
		if err := item.decode(v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) decodeMap(v reflect.Value) error {
	if n.Kind != Mapping {
		return n.wanted("a section of name: value pairs")
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, kid := range n.Kids {
		if kid.Kind == Null {
			continue
		}
		value := reflect.New(v.Type().Elem()).Elem()
		if err := kid.decode(value); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(kid.Key).Convert(v.Type().Key()), value)
	}
	return nil
}

func (n *Node) decodeStruct(v reflect.Value) error {
	var keys []string
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(v.Type()) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
			keys, fields[key] = append(keys, key), field.Index
		}
	}
	if n.Kind != Mapping {
		return n.wanted("a section of key: value pairs, from " + strings.Join(keys, ", "))
	}
	for _, kid := range n.Kids {
		if index, ok := fields[kid.Key]; ok {
			if err := kid.decode(v.FieldByIndex(index)); err != nil {
				return err
			}
		} else if !strings.HasPrefix(kid.Key, "x-") {
			return kid.Errorf("unknown key; %s", Suggest(kid.Key, keys))
		}
	}
	return nil
}
