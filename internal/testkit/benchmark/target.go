package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/xquare/conformance/mock/control"
)

const (
	apiKey      = "xq_test_default"
	redeemPath  = "/v1/vouchers/BENCH/redeem"
	redeemBody  = `{"amount":1,"reference":"receipt-000123"}`
	issueBody   = `{"code":"BENCH","amount":1000000000}`
	fixedAnswer = `{"id":"red_0123456789abcdef01234567","voucher_code":"BENCH","amount":1,"reference":"receipt-000123","metadata":null,"created_at":"2026-01-01T00:00:00.000Z"}`
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}}

// process is a server under measurement, on loopback, with its output sent to the null device.
type process struct {
	*exec.Cmd
	url     string
	startup time.Duration // from exec to the first answer, which for xqmock issues the voucher
}

// ours is the xqmock that was built for this run.
func (b *bench) ours() string { return filepath.Join(b.dir, "xqmock") }

func (b *bench) xqmock(args ...string) (*process, error) { return b.serve(b.ours(), args...) }

func (b *bench) serve(program string, args ...string) (*process, error) {
	return b.launch(func(port string) []string {
		return append([]string{program, "serve", "--listen", "127.0.0.1:" + port}, args...)
	})
}

func (b *bench) bare() (*process, error) {
	return b.launch(func(port string) []string {
		return []string{filepath.Join(b.dir, "bare"), "127.0.0.1:" + port, fixedAnswer}
	})
}

func (b *bench) launch(command func(port string) []string) (*process, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())
	_ = free.Close()
	args := command(port)
	p, began := &process{Cmd: exec.CommandContext(b.ctx, args[0], args[1:]...), url: "http://127.0.0.1:" + port}, time.Now()
	if err := p.Start(); err != nil {
		return nil, err
	}
	for p.post("/v1/vouchers", apiKey, issueBody) != nil {
		if time.Since(began) > 30*time.Second || b.ctx.Err() != nil {
			p.stop()
			return nil, fmt.Errorf("%s did not come up", strings.Join(args, " "))
		}
		time.Sleep(200*time.Microsecond + time.Since(began)/100)
	}
	p.startup = time.Since(began)
	return p, nil
}

func (p *process) stop() { _, _ = p.Process.Kill(), p.Wait() }

func (p *process) control() *control.Client { return &control.Client{URL: p.url, HTTP: client} }

// resident is the process's resident memory, in bytes.
func (p *process) resident() (float64, error) {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.Process.Pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("ps: %w", err)
	}
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
	return kibibytes * 1024, err
}

var keys atomic.Int64

// post sends a request under a fresh idempotency key, and wants a 2xx.
func (p *process) post(path, key, body string) error { return p.call(http.MethodPost, path, key, body) }

func (p *process) call(method, path, key, body string) error {
	status, err := p.send(method, path, body, http.Header{
		"Authorization": {"Bearer " + key}, "Idempotency-Key": {fmt.Sprintf("%036d", keys.Add(1))},
	})
	if err == nil && status/100 != 2 {
		return fmt.Errorf("%s %s answered %d", method, path, status)
	}
	return err
}

func (p *process) send(method, path, body string, header http.Header) (status int, err error) {
	req, err := http.NewRequest(method, p.url+path, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	req.Header = header
	res, err := client.Do(req)
	if err != nil {
		return 0, err
	}
	defer res.Body.Close()
	_, err = io.Copy(io.Discard, res.Body)
	return res.StatusCode, err
}

// repeat does something n times, 16 at a time, which is as many as the mock sends to an endpoint.
func repeat(n int, do func(i int) error) error {
	var next atomic.Int64
	var workers errgroup.Group
	for range 16 {
		workers.Go(func() error {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				if err := do(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

func timed(work func() error) (seconds float64, err error) {
	began := time.Now()
	err = work()
	return time.Since(began).Seconds(), err
}
