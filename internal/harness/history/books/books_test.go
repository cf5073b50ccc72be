package books

import (
	"testing"

	"github.com/xquare/conformance/internal/harness/history"
)

func TestCompare(t *testing.T) {
	issued := history.Event{Type: "voucher.issued", Status: "active"}
	redeemed := history.Event{Type: "voucher.redeemed", Status: "active", Amount: 300}
	suspended := history.Event{Type: "voucher.suspended", Status: "suspended"}
	reactivated := history.Event{Type: "voucher.reactivated", Status: "active"}
	unheard := func(e history.Event) history.Event { e.Unsubscribed = true; return e }
	type events = []history.Event
	usual := Keeps{Redeemed, Status}
	for name, c := range map[string]struct {
		keeps  Keeps
		events events
		held   history.Books
		want   Diff
	}{
		"right":                     {usual, events{issued, redeemed, suspended}, history.Books{Redeemed: 300, Status: "suspended"}, Diff{}},
		"doubled":                   {usual, events{issued, redeemed}, history.Books{Redeemed: 600, Status: "active"}, Diff{Excess: true}},
		"lost":                      {usual, events{issued, redeemed}, history.Books{Status: "active"}, Diff{Missing: true}},
		"stale":                     {usual, events{issued, suspended, reactivated}, history.Books{Status: "suspended"}, Diff{WrongStatus: true}},
		"no status before a change": {usual, events{issued, redeemed}, history.Books{Redeemed: 300}, Diff{}},
		"no status after a change":  {usual, events{issued, suspended, reactivated}, history.Books{}, Diff{WrongStatus: true}},
		"the status that it heard":  {usual, events{issued, suspended, unheard(reactivated)}, history.Books{Status: "suspended"}, Diff{}},
		"the status from the API":   {usual, events{issued, suspended, unheard(reactivated)}, history.Books{Status: "active"}, Diff{}},
		"a status that is not kept": {Keeps{Redeemed}, events{issued, suspended}, history.Books{}, Diff{}},
		"a sponsor has no status":   {usual, events{{Type: "sponsor.redeemed", Amount: 5}}, history.Books{Redeemed: 5}, Diff{}},
		"a mail for each event":     {Keeps{Effects}, events{unheard(issued), redeemed, {Filler: 3}}, history.Books{Effects: 4}, Diff{}},
		"a mail too many":           {Keeps{Effects}, events{unheard(issued), redeemed}, history.Books{Effects: 2}, Diff{Excess: true}},
	} {
		if got := c.keeps.After(c.events).Compare(c.held); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
