package scenarios

import (
	"fmt"
	"net/http"

	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/client"
)

var refusalRules = []string{"no-retry", "outcome"}

var (
	_ = finalRefusal(http.StatusBadRequest)
	_ = finalRefusal(http.StatusNotFound)
	_ = finalRefusal(http.StatusUnprocessableEntity)
)

func finalRefusal(status int) bool {
	return addClient(clientStory{
		name:  fmt.Sprint("refused-", status),
		title: fmt.Sprintf("The request is refused with a %d, which no retry can change.", status),
		rules: refusalRules,
		story: func(l *client.Lane) {
			l.Do(drive.Refusal(status))
			l.Watch()
		},
	})
}

var _ = addClient(clientStory{
	name:  "refused-key-reused",
	title: "The request gets the other 409, idempotency_key_reused: its key can never succeed.",
	rules: refusalRules,
	story: func(l *client.Lane) {
		l.Do(drive.KeyReused())
		l.Watch()
	},
})

var _ = addClient(clientStory{
	name:  "refused-on-retry",
	title: "The retry after a 503 is refused with a 422, and so is the operator's repeat.",
	rules: refusalRules,
	story: func(l *client.Lane) {
		action := l.Do(drive.Status(http.StatusServiceUnavailable), drive.Refusal(http.StatusUnprocessableEntity))
		l.Watch()
		action.Again()
	},
})
