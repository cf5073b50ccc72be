package control

import doc "github.com/xquare/conformance/mock/control"

// route is one operation of spec/control.yaml. The generated list binds each to its function
// through one of the four below, so a function whose types differ from the document's does not compile.
type route struct {
	method, path string
	status       int
	query, body  []input
	answer       answerer
}

type answerer func(*request) (any, error)

func does(do func(*request) error) answerer {
	return func(r *request) (any, error) { return nil, do(r) }
}

func gives[Out any](give func(*request) (Out, error)) answerer {
	return func(r *request) (any, error) { return give(r) }
}

func takes[In, Out any](take func(*request, In) (Out, error)) answerer {
	return func(r *request) (any, error) {
		var in In
		if err := r.decode(&in); err != nil {
			return nil, err
		}
		return take(r, in)
	}
}

func lists[Item any](list func(*request) (doc.Page[Item], error)) answerer {
	return func(r *request) (any, error) {
		page, err := list(r)
		return stream(page), err
	}
}
