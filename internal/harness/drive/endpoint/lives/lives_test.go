package lives

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/xquare/conformance/internal/xquare/engine"
)

func all(engine.EventType) bool { return true }

func TestPlansAreLegalCompleteAndRepeatable(t *testing.T) {
	voidsOnly := func(e engine.EventType) bool { return e == engine.VoucherVoided }
	for seed := range uint64(40) {
		for _, takes := range []Takes{all, voidsOnly} {
			r := rand.New(rand.NewPCG(seed, 0))
			p := Generate(r, takes, true)
			if again := Generate(rand.New(rand.NewPCG(seed, 0)), takes, true); again.String() != p.String() {
				t.Fatalf("seed %d gave %s, then %s", seed, p, again)
			}
			sends := slices.Sorted(slices.Values(slices.Concat(p.Steps...)))
			if !p.valid(takes) || len(p.Life) > maxEvents || len(slices.Compact(slices.Clone(sends))) == len(sends) {
				t.Fatalf("seed %d: invalid, too long or without a copy: %s", seed, p)
			}
			together := Shorter(r, []Plan{p}, takes, 4)
			for _, shorter := range together {
				if (shorter.Restart > 0) != (together[0].Restart > 0) {
					t.Fatalf("seed %d: only one of these has a restart: %s %s", seed, shorter, together[0])
				}
				if !shorter.valid(takes) || shorter.Size() >= p.Size() || shorter.Restart > len(shorter.Steps) {
					t.Fatalf("seed %d: %s is no shorter form of %s", seed, shorter, p)
				}
			}
		}
	}
}

func TestShrinkingFindsTheCoreOfAFailure(t *testing.T) {
	// A vendor that books each copy of a redemption.
	fails := func(p Plan) bool {
		sends := slices.Concat(p.Steps...)
		for i, event := range sends {
			if p.Life[event] == engine.VoucherRedeemed && slices.Contains(sends[:i], event) {
				return true
			}
		}
		return false
	}
	r := rand.New(rand.NewPCG(7, 7))
	p := Generate(r, all, true)
	for !fails(p) {
		p = Generate(r, all, true)
	}
	for p.Restart = 0; ; {
		failing := slices.DeleteFunc(Shorter(r, []Plan{p}, all, 24), func(p Plan) bool { return !fails(p) })
		if len(failing) == 0 {
			break
		}
		p = slices.MinFunc(failing, func(a, b Plan) int { return a.Size() - b.Size() })
	}
	if want := "the voucher lives #1 voucher.issued, #2 voucher.redeemed; we send #1, then #2, then #2."; p.String() != want {
		t.Errorf("got  %s\nwant %s", p, want)
	}
}
