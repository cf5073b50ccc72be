package scenarios

import (
	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/endpoint"
	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/judge"
)

var (
	_ = sweep(history.Cut, endpoint.Stores, "no-loss", "the connection is cut")
	_ = sweep(history.Error, endpoint.Stores, "no-loss", "a write to PostgreSQL fails while the connection stays open")
	_ = sweep(history.Busy, endpoint.Stores, "no-loss", "a write in a transaction fails while events of other vouchers wait for a connection")
	_ = sweep(history.Kill, endpoint.StoreKills, "no-loss", "the service is killed")
	_ = sweep(history.HangUp, endpoint.Stores, "no-loss", "the event is stalled while its delivery hangs up")
	_ = sweep(history.Copy, endpoint.Stores, "dedupe", "the event is stalled while a copy comes")
	_ = sweep(history.CopyThenCut, endpoint.Stores, "no-loss", "the event is stalled while a copy comes, and is then cut off")
	_ = sweep(history.Lease, endpoint.Leases, "dedupe", "the event is stalled for longer than any lease, and then a copy comes")
	_ = sweep(history.Sibling, endpoint.Stores, "distinct", "the event is stalled while a newer one of its voucher comes")
	_ = sweep(history.Replica, endpoint.Stores, "dedupe", "the event is stalled while a copy comes to another replica", judge.Need{
		Met: func(s history.Settings) bool { return s.Endpoint.Replicas > 1 }, Reason: "The service runs as one replica.", Hook: "endpoint.replicas",
	})
)

func sweep(kind history.TrialKind, phase drive.Phase, rule, what string, needs ...judge.Need) bool {
	return addEndpoint(endpointStory{
		name:     "stores-" + string(kind),
		title:    "At each round trip to the vendor's stores, " + what + ".",
		suite:    2,
		rules:    []string{rule},
		exposes:  map[history.TrialKind][]string{history.Cut: {"dedupe"}, history.Error: {"dedupe"}, history.Busy: {"dedupe"}, history.Kill: {"dedupe"}, history.HangUp: {"dedupe"}, history.Sibling: {"order"}}[kind],
		needs:    needs,
		optional: kind == history.Error || kind == history.Busy || kind == history.Lease || kind == history.HangUp || kind == history.Sibling,
		phase:    phase,
		story:    func(l *endpoint.Lane) { l.Sweep(kind) },
	})
}
