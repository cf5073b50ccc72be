package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed redeem.lua
var script []byte

const (
	rounds = 3
	// warmUp lets the JVM compile WireMock before it is measured.
	warmUp = 20 * time.Second
)

// wrk returns the answers that came, and their rate. Any error or refusal spoils the run.
func (b *bench) wrk(p *process, length time.Duration) (answers int64, rate float64, err error) {
	out, err := exec.CommandContext(b.ctx, "wrk", "-t1", "-c32", fmt.Sprintf("-d%.0fs", length.Seconds()), "--timeout=10s",
		"-s", filepath.Join(b.dir, "redeem.lua"), p.url+redeemPath, "--", apiKey, redeemBody).CombinedOutput()
	if err != nil {
		return 0, 0, fmt.Errorf("wrk: %w\n%s", err, out)
	}
	var micros, failures int64
	_, result, _ := strings.Cut(string(out), "RESULT")
	if _, err := fmt.Sscan(result, &answers, &micros, &failures); err != nil || failures > 0 || answers == 0 {
		return 0, 0, fmt.Errorf("wrk's run was not clean:\n%s", out)
	}
	return answers, float64(answers) / float64(micros) * 1e6, nil
}

// load is one round against a new xqmock.
type load struct {
	rate   float64
	stored float64 // resident bytes gained for each redemption
}

func (b *bench) loadMock(args ...string) (l load, err error) {
	p, err := b.xqmock(args...)
	if err != nil {
		return l, err
	}
	defer p.stop()
	idle, idleErr := p.resident()
	answers, rate, wrkErr := b.wrk(p, b.round)
	loaded, loadedErr := p.resident()
	space, err := p.control().Space(b.ctx, "default")
	if err := cmp.Or(idleErr, wrkErr, loadedErr, err); err != nil {
		return l, err
	}
	billing, err := space.Billing(b.ctx)
	if err != nil || billing.Charged < answers {
		return l, cmp.Or(err, fmt.Errorf("%d answers came of only %d redemptions", answers, billing.Charged))
	}
	return load{rate: rate, stored: (loaded - idle) / float64(billing.Charged)}, nil
}

func (b *bench) startWireMock() (*process, error) {
	stub := fmt.Sprintf(`{"request": {"method": "POST"}, "response": {"status": 201, "headers": {"Content-Type": "application/json"}, "body": %q}}`, fixedAnswer)
	mappings := filepath.Join(b.dir, "mappings")
	_, missing := os.Stat(b.wiremock)
	if err := cmp.Or(missing, os.Mkdir(mappings, 0o700), os.WriteFile(filepath.Join(mappings, "stub.json"), []byte(stub), 0o600)); err != nil {
		return nil, err
	}
	return b.launch(func(port string) []string {
		return []string{
			"java", "-jar", b.wiremock, "--bind-address", "127.0.0.1", "--port", port, "--root-dir", b.dir,
			"--no-request-journal", "--disable-request-logging",
		}
	})
}

// rates takes the servers in turn in each round, so that a slow spell of the machine hits them all.
func (b *bench) rates() error {
	if err := os.WriteFile(filepath.Join(b.dir, "redeem.lua"), script, 0o600); err != nil {
		return err
	}
	bare, err := b.bare()
	if err != nil {
		return err
	}
	defer bare.stop()
	stateless := map[string]*process{"bare": bare}
	if b.wiremock != "" {
		wiremock, err := b.startWireMock()
		if err != nil {
			return err
		}
		defer wiremock.stop()
		if _, _, err := b.wrk(wiremock, warmUp); err != nil {
			return err
		}
		stateless["wiremock"] = wiremock
	}
	taken := map[string][]float64{}
	for round := range rounds {
		for name, p := range stateless {
			_, rate, err := b.wrk(p, b.round)
			if err != nil {
				return err
			}
			taken[name] = append(taken[name], rate)
		}
		plain, plainErr := b.loadMock()
		durable, err := b.loadMock("--data", filepath.Join(b.dir, fmt.Sprint(round, ".db")))
		if err := cmp.Or(plainErr, err); err != nil {
			return err
		}
		for name, value := range map[string]float64{"mock": plain.rate, "data": durable.rate, "stored": plain.stored} {
			taken[name] = append(taken[name], value)
		}
	}
	compare := func(figure, one, other string, t target) {
		x, y := median(taken[one]), median(taken[other])
		b.report(figure, x/y, t, "%.0f and %.0f a second", x, y)
	}
	compare("Redemptions, share of the bare handler's rate", "mock", "bare", atLeast(0.5))
	if b.wiremock != "" {
		compare("Redemptions, times WireMock's rate", "mock", "wiremock", atLeast(1))
	}
	compare("With --data, share of the bare handler's rate", "data", "bare", target{})
	b.report("Memory for a stored redemption, KB", median(taken["stored"])/1000, atMost(2), "resident, with the journal and uncollected garbage")
	return nil
}
