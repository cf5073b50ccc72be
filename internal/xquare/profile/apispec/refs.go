package apispec

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// brokenRef is the key that takes the place of a $ref which leads nowhere. Its value is the warning.
// The loader gives up at the first such $ref, even if no operation uses it.
const brokenRef = "x-broken-ref"

var reference = regexp.MustCompile(`\$ref(["']?\s*:\s*)("(?:[^"\\]|\\.)+"|'[^']+'|[^\s,}]+)`)

// usable fails for an object that stands in the place of a broken $ref.
func usable(extensions map[string]any) error {
	if warning, broken := extensions[brokenRef].(string); broken {
		return errors.New(warning)
	}
	return nil
}

// cutBrokenRefs rewrites the broken $refs of the files that were read so far, and reports whether it
// found any. failure is the loader's message, which names a $ref that leads to the wrong kind of thing.
func (s *sources) cutBrokenRefs(failure string) (found bool) {
	for _, name := range s.order {
		f := s.files[name]
		causes := map[string]error{}
		tree, _ := f.tree() // the loader reports a file that cannot be parsed
		eachRef(tree, func(ref string) {
			if _, done := causes[ref]; done {
				return
			}
			if causes[ref] = s.follow(name, ref); causes[ref] == nil && strings.Contains(failure, "bad data in "+strconv.Quote(ref)) {
				causes[ref] = fmt.Errorf("it leads to nothing that can be used here (%s)", failure)
			}
		})
		var mended []byte
		done := 0
		for _, at := range reference.FindAllSubmatchIndex(f.mended, -1) {
			written, _ := ParseFile(name, f.mended[at[4]:at[5]])
			if ref, _ := written.(string); causes[ref] != nil {
				warning := fmt.Sprintf("%s:%d: $ref %q: %v", name, lineAt(f.mended, at[0]), ref, causes[ref])
				mended = fmt.Appendf(mended, "%s%s%s%q", f.mended[done:at[0]], brokenRef, f.mended[at[2]:at[3]], warning)
				s.warnings, done, found = append(s.warnings, warning), at[1], true
			}
		}
		f.mended = append(mended, f.mended[done:]...)
	}
	return found
}

func eachRef(value any, visit func(ref string)) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			eachRef(item, visit)
		}
	case map[string]any:
		if ref, ok := v["$ref"].(string); ok {
			visit(ref)
		}
		for _, field := range v {
			eachRef(field, visit)
		}
	}
}

// follow says why a $ref in the named file leads nowhere.
func (s *sources) follow(name, ref string) error {
	target, err := url.Parse(ref)
	if err != nil {
		return errors.New("it is not a URI")
	}
	if target.Path == "" {
		target.Path = name
	} else if !path.IsAbs(target.Path) {
		target.Path = path.Join(path.Dir(name), target.Path)
	}
	f, err := s.file(target)
	if err != nil {
		return err
	}
	value, err := f.tree()
	if err != nil {
		return err
	}
	pointer := strings.TrimSuffix(target.Fragment, "/")
	if pointer != "" && pointer[0] != '/' {
		return errors.New("only a JSON pointer, which starts with #/, can be followed")
	}
	for _, step := range strings.Split(pointer, "/")[1:] {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else if value = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]; value == nil {
			return errors.New("it leads to nothing")
		}
	}
	return nil
}
