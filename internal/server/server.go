// Package server puts a mock together: the engine, its data file, the vendor API, the control API and the panel.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/datafile"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
)

const (
	// readTimeout is how long a client may take to send one request.
	readTimeout = 10 * time.Second
	// idleTimeout is longer than clients keep a connection, so none is closed under a request.
	idleTimeout = 15 * time.Minute
	maxHeaders  = 64 << 10
	// closeGrace lets the answers that are being written go out.
	closeGrace = 500 * time.Millisecond
)

// Options configure a Server. Only Profile is required.
type Options struct {
	Listen    string // empty is a free loopback port
	Profile   *profile.Profile
	Speed     float64 // of the Spaces that bring none
	Seed      int64
	Data      string // a file; empty keeps the state in memory
	MaxMemory int64
	Chaos     float64                                // the rate that every Space starts with
	Token     string                                 // for the control API; if empty, one is made for any address but loopback
	Observe   func(space string, entry engine.Entry) // see engine.Options
	// Furnish, if not nil, runs once the state is loaded and before the first request is answered.
	Furnish func(*Server) error
}

// Server is a running mock.
type Server struct {
	URL     string
	Token   string // what the control API asks for, if anything
	Engine  *engine.Engine
	Default *engine.Space
	// Failed gets the error that stopped the server from accepting connections.
	Failed <-chan error

	http   *http.Server
	sender *sender
	file   *datafile.File
	close  func() error
}

// Start returns once the Server accepts requests.
func Start(o Options) (*Server, error) {
	if err := engine.CheckChaos(o.Chaos); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", cmp.Or(o.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	s := &Server{URL: urlOf(address), Token: tokenFor(o.Token, address.IP), sender: newSender(o.Profile)}
	if err = s.open(o); err == nil && o.Furnish != nil {
		err = o.Furnish(s)
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close(), s.closeState())
	}
	s.http = &http.Server{Handler: s.handler(o), ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaders}
	failed := make(chan error, 1)
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failed <- err
		}
	})
	s.Failed = failed
	s.close = sync.OnceValue(func() error {
		err := s.closeState()
		ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
		defer cancel()
		if s.http.Shutdown(ctx) != nil {
			_ = s.http.Close() // its listener is closed already
		}
		serving.Wait()
		return err
	})
	return s, nil
}

func (s *Server) open(o Options) (err error) {
	options := engine.Options{
		Settings: o.Profile.Settings(), Delivers: o.Profile.Raises, Sender: s.sender,
		Seed: o.Seed, MaxMemory: o.MaxMemory, Chaos: o.Chaos, Observe: o.Observe,
	}
	if o.Data == "" {
		s.Engine = engine.New(options)
	} else if s.file, err = datafile.Open(o.Data); err != nil {
		return err
	} else if s.Engine, err = engine.Open(options, s.file); err != nil {
		return fmt.Errorf("the data file %s is damaged: %w", o.Data, err)
	}
	if s.Default, err = s.Engine.Space(engine.DefaultSpace); err != nil {
		s.Default, err = s.Engine.CreateSpace(engine.SpaceOptions{ID: engine.DefaultSpace, APIKey: engine.DefaultAPIKey, Speed: o.Speed})
	}
	return err
}

// Close stops the Server and waits for its goroutines. Held requests get a 503. It may be called again.
func (s *Server) Close() error { return s.close() }

func (s *Server) closeState() error {
	if s.Engine != nil {
		s.Engine.Close()
	}
	s.sender.transport.CloseIdleConnections()
	if s.file != nil {
		return s.file.Close()
	}
	return nil
}

// urlOf names a listener on every interface by loopback, which a client can connect to.
func urlOf(address *net.TCPAddr) string {
	reachable := *address
	if address.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + reachable.String()
}
