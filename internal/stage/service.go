package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/process"
)

// How long a service has to open its port: one that the harness starts, and one that should be up already.
const (
	startLimit = 60 * time.Second
	upLimit    = 10 * time.Second
)

// Service is a vendor's server, whether or not the harness starts it.
type Service struct {
	stage   *Stage
	side    string
	command string // empty if something else starts it
	address string
	// portOptional is for a client service that no hook's URL points to: it may never listen.
	portOptional bool

	once     sync.Once
	err      error
	mu       sync.Mutex
	process  *process.Process
	launched []*process.Process // even a killed one may have left children behind
}

func (s *Stage) findServices() {
	if e := s.Config.Endpoint; e != nil {
		s.EndpointService = &Service{stage: s, side: "endpoint", command: e.Start, address: Address(e.URL)}
	}
	c := s.Config.Client
	if c == nil {
		return
	}
	service := &Service{stage: s, side: "client", command: c.Start, address: Address(c.Hooks["redeem"].URL)}
	switch {
	case s.EndpointService != nil && service.address == s.EndpointService.address && (c.Start == "" || c.Start == s.EndpointService.command):
		s.ClientService = s.EndpointService
	case service.address != "":
		s.ClientService = service
	case c.Start != "":
		service.address, service.portOptional = fmt.Sprintf("127.0.0.1:%d", s.Config.ClientPort), true
		s.ClientService = service
	}
}

// Address is the host and port that a URL names, or empty.
func Address(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
}

// Start starts the service if that is the harness's job, and waits until its port accepts
// connections. Later calls, and calls on a nil Service, do nothing.
func (v *Service) Start(ctx context.Context) error {
	if v == nil {
		return nil
	}
	v.once.Do(func() {
		switch {
		case v.command == "":
			if !v.await(ctx, true, upLimit) {
				v.err = cmp.Or(ctx.Err(), fmt.Errorf("nothing accepts connections at %s; start the %s first, or give %s.start (a service that a restart hook starts in the background ends with its run)", v.address, v.side, v.side))
			}
		case v.Up(ctx):
			v.err = fmt.Errorf("%s.start: something already listens at %s, and would be judged in its place; stop it, or remove start", v.side, v.address)
		default:
			v.err = v.launch(ctx)
		}
	})
	return v.err
}

func (v *Service) launch(ctx context.Context) error {
	p, err := process.Start(process.Command{Shell: v.command, Dir: v.stage.Config.Dir, Env: v.stage.env})
	if err != nil {
		return fmt.Errorf("%s.start: %w", v.side, err)
	}
	v.mu.Lock()
	v.process, v.launched = p, append(v.launched, p)
	v.mu.Unlock()
	limit := startLimit
	if v.portOptional {
		limit = upLimit
	}
	if err := p.AwaitPort(ctx, v.address, limit); err != nil && (!v.portOptional || v.exited()) {
		if !v.exited() {
			return fmt.Errorf("%s.start is still running; does it listen on that port (XQ_PORT, or XQ_CLIENT_PORT for a client)? %w", v.side, err)
		}
		return fmt.Errorf("%s.start: %w", v.side, err)
	}
	return nil
}

func (v *Service) running() *process.Process {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.process
}

func (v *Service) exited() bool {
	p := v.running()
	if p == nil {
		return false
	}
	select {
	case <-p.Done():
		return true
	default:
		return false
	}
}

// LastWords is the end of the output of a service that has exited, else empty.
func (v *Service) LastWords() string {
	if !v.exited() {
		return ""
	}
	return v.running().Tail()
}

// Up reports whether the port accepts a connection now.
func (v *Service) Up(ctx context.Context) bool { return v.dial(ctx) == nil }

// closed reports whether the port refused a connection. A slow one shows nothing.
func (v *Service) closed(ctx context.Context) bool {
	err := v.dial(ctx)
	var timeout net.Error
	return err != nil && ctx.Err() == nil && (!errors.As(err, &timeout) || !timeout.Timeout())
}

func (v *Service) dial(ctx context.Context) error {
	conn, err := (&net.Dialer{Timeout: 2 * time.Second}).DialContext(ctx, "tcp", v.address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// await polls until the port is open, or closed.
func (v *Service) await(ctx context.Context, open bool, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// A restart can close a port for just a few milliseconds.
	reached, pause := v.closed, 2*time.Millisecond
	if open {
		reached, pause = v.Up, 20*time.Millisecond
	}
	for !reached(ctx) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func (v *Service) stop() {
	if v != nil {
		process.StopAll(v.launched)
	}
}
