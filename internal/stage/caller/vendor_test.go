package caller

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

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/rules"
	"github.com/xquare/conformance/internal/stage"
)

// sale is one call of the redeem hook, for a client that lives in the test.
type sale struct {
	ID      string `json:"action_id"`
	Voucher string `json:"voucher_code"`
	Amount  int64  `json:"amount"`
	Reason  string `json:"reason"`

	ctx   context.Context
	stage *stage.Stage
}

type heard struct {
	status int
	wait   time.Duration
	body   string
	err    error
}

func (s sale) post(key string) heard {
	url := "http://" + s.stage.Config.Mock.Listen + "/v1/vouchers/" + s.Voucher + "/redeem"
	req, _ := http.NewRequestWithContext(s.ctx, http.MethodPost, url, strings.NewReader(fmt.Sprintf(`{"amount":%d}`, s.Amount)))
	req.Header.Set("Authorization", "Bearer "+s.stage.APIKey)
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

// open stages a client. Patience is long unless a test is about it, so that a starved machine passes.
func open(t *testing.T, redeem func(sale) string, changes ...func(*config.Config)) *Side {
	t.Helper()
	t.Parallel()
	var st *stage.Stage
	hook := config.Hook{Func: func(ctx context.Context, input []byte) ([]byte, error) {
		s := sale{ctx: ctx, stage: st}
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
	st, err := stage.Open(t.Context(), cfg, profile.Builtin(), 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(st.Close)
	return New(st)
}

func job(name, rule string, drive func(*Lane)) Job {
	s := catalog.Scenario{ID: "client/" + name, Rules: []string{rule}}
	for _, r := range catalog.Rules() {
		if r.Side() == catalog.Client {
			s.Watches = append(s.Watches, r.ID)
		}
	}
	return Job{s, Script{Drive: drive}}
}

func meeting(name, rule string, faults ...Fault) Job {
	return job(name, rule, func(l *Lane) { l.Redeem(faults...) })
}

type played struct {
	rules.Judgement
	history history.History
}

// playJobs returns what came of each job, in their order.
func playJobs(t *testing.T, side *Side, jobs ...Job) []played {
	t.Helper()
	results, err := tryJobs(t.Context(), t, side, jobs...)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func tryJobs(ctx context.Context, t *testing.T, side *Side, jobs ...Job) ([]played, error) {
	t.Helper()
	histories := map[string][]history.History{}
	err := side.Play(ctx, jobs, func(id string, h history.History) { histories[id] = append(histories[id], h) })
	var results []played
	for _, j := range jobs {
		got := histories[j.Scenario.ID]
		if len(got) != 1 {
			t.Fatalf("%s was done %d times", j.Scenario.ID, len(got))
		}
		results = append(results, played{rules.Judge(j.Scenario, got[0]), got[0]})
	}
	return results, err
}

func (p played) want(t *testing.T, verdict rules.Verdict) {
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
