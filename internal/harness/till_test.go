package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xquare/conformance/internal/harness/config"
	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/client"
	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/judge"
	"github.com/xquare/conformance/internal/xquare/profile"
)

// sale is one call of the redeem hook, for a client that lives in the test.
type sale struct {
	ID      string `json:"action_id"`
	Voucher string `json:"voucher_code"`
	Amount  int64  `json:"amount"`
	Reason  string `json:"reason"`

	ctx    context.Context
	run    *drive.Run
	apiKey string
}

type heard struct {
	status int
	wait   time.Duration
	body   string
	err    error
}

func (s sale) post(key string) heard {
	url := "http://" + s.run.Config.Mock.Listen + "/v1/vouchers/" + s.Voucher + "/redeem"
	req, _ := http.NewRequestWithContext(s.ctx, http.MethodPost, url, strings.NewReader(fmt.Sprintf(`{"amount":%d}`, s.Amount)))
	req.Header.Set("Authorization", "Bearer "+s.apiKey)
	req.Header.Set("Idempotency-Key", key)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return heard{err: err}
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	seconds, _ := strconv.Atoi(res.Header.Get("Retry-After"))
	return heard{res.StatusCode, time.Duration(seconds) * time.Second, string(body), err}
}

func (h heard) outcome() string {
	switch {
	case h.err != nil || h.status >= 500 || h.wait > 0:
		return history.Pending
	case h.status == http.StatusCreated:
		return history.Succeeded
	}
	return history.Failed
}

// attempts is a client that tries that often.
func attempts(n int) func(sale) string {
	return func(s sale) string {
		for range n {
			h := s.post(s.ID)
			if h.outcome() != history.Pending {
				return h.outcome()
			}
			time.Sleep(max(h.wait, 30*time.Millisecond))
		}
		return history.Failed
	}
}

// open starts a run against a client. Patience is long unless a test is about it, so that a starved machine passes.
func open(t *testing.T, redeem func(sale) string, changes ...func(*config.Config)) *Session {
	t.Helper()
	t.Parallel()
	var session *Session
	hook := config.Hook{Func: func(ctx context.Context, input []byte) ([]byte, error) {
		s := sale{ctx: ctx, run: session.run, apiKey: session.run.APIKey}
		if err := json.Unmarshal(input, &s); err != nil {
			return nil, err
		}
		return json.Marshal(map[string]string{"outcome": redeem(s)})
	}}
	cfg := &config.Config{Client: &config.Client{Timeout: time.Minute, Patience: time.Minute, Hooks: config.Hooks{"redeem": hook}}}
	if err := cfg.PickPorts(); err != nil {
		t.Fatal(err)
	}
	cfg.Mock.Listen = fmt.Sprint("127.0.0.1:", cfg.Port)
	for _, change := range changes {
		change(cfg)
	}
	session, err := Open(t.Context(), cfg, profile.Builtin(), 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

type clientJob struct {
	scenario judge.Scenario
	script   client.Script
}

func job(name, rule string, story func(*client.Lane)) clientJob {
	s := judge.Scenario{ID: "client/" + name, Rules: []string{rule}}
	for _, r := range judge.Rules() {
		if r.Side() == history.Client {
			s.Watches = append(s.Watches, r.ID)
		}
	}
	return clientJob{s, client.Script{ID: s.ID, Phase: client.Crowd, Operation: client.Redeem, Story: story}}
}

var cleanAction = job("clean", "client.outcome", nil)

func meeting(name, rule string, faults ...drive.Fault) clientJob {
	return job(name, rule, func(l *client.Lane) { l.Do(faults...) })
}

type played struct {
	judge.Judgement
	history history.History
}

// playJobs returns what came of each job, in their order.
func playJobs(t *testing.T, side *Session, jobs ...clientJob) []played {
	t.Helper()
	results, err := tryJobs(t.Context(), t, side, jobs...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func tryJobs(ctx context.Context, t *testing.T, side *Session, jobs ...clientJob) ([]played, error) {
	t.Helper()
	side.scripts, side.facts.Suite = scripts{client: map[string]client.Script{}}, nil
	for _, j := range jobs {
		side.scripts.client[j.scenario.ID], side.facts.Suite = j.script, append(side.facts.Suite, j.scenario)
	}
	err := side.Play(ctx, side.facts.Suite)
	side.read()
	var results []played
	for _, j := range jobs {
		results = append(results, played{side.resultOf(j.scenario).Judgement, side.record[j.scenario.ID]})
	}
	return results, err
}

func (p played) want(t *testing.T, verdict judge.Verdict) {
	t.Helper()
	if p.Verdict != verdict {
		t.Errorf("got %s, want %s: %+v %+v", p.Verdict, verdict, p.Checks[0], p.Findings)
	}
}

func (p played) redemptions() (n int) {
	for _, e := range p.history {
		if e.Ledger != nil {
			n += e.Ledger.Redemptions
		}
	}
	return n
}
