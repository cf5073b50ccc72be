// Package server puts a mock together: the engine, its data file, the vendor API, the control API and the panel.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/certs"
	"github.com/xquare/conformance/internal/xquare/datafile"
	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile"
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
	Chaos     float64                                // the rate of the Spaces that have none of their own
	Token     string                                 // for the control API; if empty, one is made for any address but loopback
	Observe   func(space string, entry engine.Entry) // see engine.Options
	HTTPS     HTTPS
	TrustCA   string // a file of CAs that deliveries trust, besides the system's
	// ForwardTo are the pinned endpoints of the default Space, and Secret signs what they get.
	ForwardTo []string
	Secret    string
	// Furnish, if not nil, runs once the state is loaded and before the first request is answered.
	Furnish func(*Server) error
}

// Server is a running mock.
type Server struct {
	URL     string
	Token   string // what the control API asks for, if anything
	CAFile  string // of the throwaway CA, if there is one
	Engine  *engine.Engine
	Default *engine.Space
	// Failed gets the error that stopped the server from accepting connections.
	Failed <-chan error

	http    *http.Server
	sender  *sender
	file    *datafile.File
	scratch string // a temporary folder, or empty
	close   func() error
}

// Start returns once the Server accepts requests.
func Start(o Options) (*Server, error) {
	if err := engine.CheckChaos(o.Chaos); err != nil {
		return nil, err
	}
	trust, err := certs.Trust(o.TrustCA)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", cmp.Or(o.Listen, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	s := &Server{Token: tokenFor(o.Token, listener.Addr().(*net.TCPAddr).IP), sender: newSender(o.Profile, trust)}
	if err = s.open(o); err == nil && o.Furnish != nil {
		err = o.Furnish(s)
	}
	if err == nil {
		listener, err = s.secure(listener, o.HTTPS)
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
	if err == nil {
		err = s.Default.Pin(o.ForwardTo, o.Secret)
	}
	if err != nil {
		return err
	}
	return s.Engine.Start(o.Profile.CheckSecret)
}

// Close stops the Server and waits for its goroutines. Held requests get a 503. It may be called again.
func (s *Server) Close() error { return s.close() }

func (s *Server) closeState() error {
	if s.Engine != nil {
		s.Engine.Close()
	}
	s.sender.transport.CloseIdleConnections()
	_ = os.RemoveAll(s.scratch) // at worst a public certificate is left
	if s.file != nil {
		return s.file.Close()
	}
	return nil
}
