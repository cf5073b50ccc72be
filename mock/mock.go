// Package mock runs XQUARE's mock inside a Go test: the vendor API, webhook deliveries and a clock
// that the test moves.
//
//	xq := mock.New(t)
//	till := NewTill(xq.URL, xq.APIKey)
//
// The methods of a Mock are those of its default Space. They, and their types, are in package control.
package mock

import (
	"context"
	"errors"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile"
	"github.com/xquare/conformance/internal/xquare/server"
	"github.com/xquare/conformance/mock/control"
)

// Options configure a Mock. The zero value gives a frozen clock on a free loopback port.
type Options struct {
	Listen  string  // an address; empty is a free loopback port
	Speed   float64 // virtual seconds a second; 0 is frozen
	Seed    int64   // of the jitter and the chaos
	Chaos   float64 // the share of calls and deliveries that meet trouble, from 0 to 1
	Data    string  // a file that keeps the state from one Mock to the next
	Spec    string  // an OpenAPI file, in place of the built-in one
	Profile string  // a profile file, for another wire format or other settings
	TLS     bool    // serves HTTPS under a throwaway CA
	TrustCA string  // a PEM file of a CA that deliveries trust, besides the system's
}

// Mock is a running mock.
type Mock struct {
	*control.Space        // the default one
	URL            string // of the vendor API, with no slash at the end
	CAFile         string // with Options.TLS, the CA's certificate as PEM
	// Control makes more Spaces, so that parallel tests can share the Mock. Its HTTP client trusts the CA.
	Control *control.Client

	server *server.Server
}

// TB is the part of testing.TB that New needs. Ginkgo's GinkgoT() has it too.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// New starts a Mock that is closed when the test ends. It takes one Options at most.
func New(t TB, options ...Options) *Mock {
	t.Helper()
	if len(options) > 1 {
		t.Fatalf("mock.New takes one Options at most")
	}
	m, err := Start(append(options, Options{})[0])
	if err != nil {
		t.Fatalf("starting the XQUARE mock: %v", err)
	}
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Fatalf("stopping the XQUARE mock: %v", err)
		}
	})
	return m
}

// Start starts a Mock, which the caller must Close.
func Start(o Options) (*Mock, error) {
	p, err := profile.Load(o.Spec, o.Profile)
	if err != nil {
		return nil, err
	}
	s, err := server.Start(server.Options{
		Listen: o.Listen, Profile: p, Speed: o.Speed, Seed: o.Seed, Chaos: o.Chaos, Data: o.Data,
		HTTPS: server.HTTPS{Throwaway: o.TLS}, TrustCA: o.TrustCA,
	})
	if err != nil {
		return nil, err
	}
	m := &Mock{URL: s.URL, CAFile: s.CAFile, server: s, Control: &control.Client{URL: s.URL, Token: s.Token}}
	if err := m.Control.Trust(s.CAFile); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if m.Space, err = m.Control.Space(context.Background(), engine.DefaultSpace); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close stops the Mock, and leaves no goroutine or connection behind. It may be called again.
func (m *Mock) Close() error {
	m.Control.HTTP.CloseIdleConnections()
	return m.server.Close()
}
