package platform

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/xquare/engine"
)

type object = map[string]any

// control calls the control API. A path that starts with S is in the probe's own Space.
func (p *probe) control(method, path string, body object) (fields object) {
	if p.stopped != "" {
		return nil
	}
	if rest, ok := strings.CutPrefix(path, "S"); ok {
		path = p.space + rest
	}
	root := strings.TrimSuffix(strings.TrimSuffix(p.ControlURL, "/"), "/_mock") + "/_mock"
	r := request{method: method, url: root + path, header: http.Header{"Content-Type": {"application/json"}}}
	if p.ControlToken != "" {
		r.header.Set("Authorization", "Bearer "+p.ControlToken)
	}
	if body != nil {
		r.body, _ = json.Marshal(body) // strings and numbers
	}
	got := p.exchange(p.ctx, r)
	if !got.ok() {
		p.stop("the control API did not do %s %s: %s", method, r.url, p.describe(got))
	}
	_ = json.Unmarshal(got.body, &fields) // a field that is missing shows in the next step
	return fields
}

func idOf(fields object) string { return url.PathEscape(fmt.Sprint(fields["id"])) }

// inNewSpace plays a check on a frozen clock, where it disturbs nobody.
func (p *probe) inNewSpace(play func(*probe)) {
	if !p.Profile.Can(engine.IssueVoucher) {
		p.stop("needs a voucher in a new Space, and the profile does not bind issueVoucher")
	}
	space := p.control("POST", "/spaces", object{"speed": 0})
	if p.stopped != "" {
		return
	}
	p.space, p.APIKey, p.OtherAPIKey = "/spaces/"+idOf(space), fmt.Sprint(space["api_key"]), ""
	defer (&probe{account: p.account, ctx: context.WithoutCancel(p.ctx)}).control("DELETE", "S", nil)
	var err error
	if p.Voucher, err = p.issue(p.ctx); err != nil {
		p.stop("%v", err)
	}
	play(p)
}

func (p *probe) advance(by string) { p.control("POST", "S/clock/advance", object{"by": by}) }

// fail sends the request into a fault, before or after its commit.
func (p *probe) fail(r request, when string, status int) {
	p.control("POST", "S/faults", object{"times": 1, "when": when, "action": "respond", "status": status})
	p.provoke(r, status)
}

// whileRunning sends the request twice at once, with a fault that holds whichever arrives first.
// It calls during with the other's answer, releases the held one, and returns its answer.
func (p *probe) whileRunning(r request, during func(second answer, hangUp func())) answer {
	fault := p.control("POST", "S/faults", object{"times": 1, "when": "before", "action": "hold"})
	if p.stopped != "" {
		return answer{}
	}
	ctx, hangUp := context.WithCancel(p.ctx)
	defer hangUp()
	answers := make(chan answer, 2)
	for range 2 {
		go func() { answers <- p.exchange(ctx, r) }()
	}
	second := <-answers
	if second.troubled() {
		p.stop("neither of two requests under one key was answered while the first was held: %s", p.describe(second))
	}
	during(second, hangUp)
	if p.control("POST", "S/faults/"+idOf(fault)+"/release", object{}); p.stopped != "" {
		hangUp()
	}
	return <-answers
}

// settled repeats a request until it is no longer in progress.
func (p *probe) settled(r request) (got answer) {
	for pause := 20 * time.Millisecond; pause < 5*time.Second; pause *= 2 {
		if got = p.send(r); !p.refused(got, engine.InProgress) {
			return got
		}
		time.Sleep(pause)
	}
	p.stop("a released request stayed in progress")
	return got
}
