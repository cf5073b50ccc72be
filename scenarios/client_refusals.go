package scenarios

import (
	"fmt"
	"net/http"

	"github.com/xquare/conformance/internal/stage/caller"
)

var refusalRules = []string{"no-retry", "outcome"}

var (
	_ = finalRefusal(http.StatusBadRequest)
	_ = finalRefusal(http.StatusNotFound)
	_ = finalRefusal(http.StatusUnprocessableEntity)
)

func finalRefusal(status int) bool {
	return client(clientStory{
		name:  fmt.Sprint("refused-", status),
		title: fmt.Sprintf("The request is refused with a %d, which no retry can change.", status),
		rules: refusalRules,
		drive: func(l *caller.Lane) {
			l.Redeem(caller.Refusal(status))
			l.Watch()
		},
	})
}

var _ = client(clientStory{
	name:  "refused-key-reused",
	title: "The request gets the other 409, idempotency_key_reused: its key can never succeed.",
	rules: refusalRules,
	drive: func(l *caller.Lane) {
		l.Redeem(caller.KeyReused())
		l.Watch()
	},
})

var _ = client(clientStory{
	name:  "refused-on-retry",
	title: "The retry after a 503 is refused with a 422, and so is the operator's repeat.",
	rules: refusalRules,
	drive: func(l *caller.Lane) {
		action := l.Redeem(caller.Status(http.StatusServiceUnavailable), caller.Refusal(http.StatusUnprocessableEntity))
		l.Watch()
		action.Again()
	},
})
