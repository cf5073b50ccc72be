package endpoint

import (
	"testing"

	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/target/store"
)

func TestWhichStepsAreTheHandlers(t *testing.T) {
	idle := drive.Idle{Steps: []store.Step{{Statement: "SELECT FROM inbox", Shown: store.Nowhere}}}
	for _, c := range []struct {
		second            string
		byAnswer, handler int
	}{
		{"SELECT FROM vouchers WHERE id = ?", 3, 3},
		{"SELECT FROM vouchers WHERE id = ?", 1, 1},
		{"SELECT FROM inbox", 3, 1},
		{"BRPOP", 3, 1},
	} {
		steps := []store.Step{{Statement: "INSERT", Shown: store.InRequest}, {Statement: c.second, Shown: store.InReply}, {Statement: "COMMIT", Shown: store.InRequest}}
		var e eventSteps
		if e.take(steps, [][]store.Step{steps, steps[:c.byAnswer]}, idle.Polls); e.handler != c.handler {
			t.Errorf("%s, with %d steps before the answer: %d are the handler's, wanted %d", c.second, c.byAnswer, e.handler, c.handler)
		}
	}
}
