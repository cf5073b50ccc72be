package scenarios

import (
	"fmt"
	"net/http"

	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/client"
)

// retryRules are what a retry shows: that it comes, and comes as the same request.
var retryRules = []string{"retries", "key-sent", "key-stable", "body-stable", "outcome"}

var (
	_ = retriedStatus(http.StatusInternalServerError)
	_ = retriedStatus(http.StatusBadGateway)
	_ = retriedStatus(http.StatusServiceUnavailable)
	_ = retriedStatus(http.StatusGatewayTimeout)
)

func retriedStatus(status int) bool {
	return addClient(clientStory{
		name:  fmt.Sprint("retry-", status),
		title: fmt.Sprintf("The first attempt gets a %d, and nothing has happened.", status),
		rules: retryRules,
		story: meets(drive.Status(status)),
	})
}

var _ = addClient(clientStory{
	name:  "retry-uncommon-5xx",
	title: "Six actions each get two 5xx statuses that lists tend to leave out.",
	rules: retryRules,
	story: func(l *client.Lane) {
		var actions []*client.Action
		for _, pair := range [][2]int{{501, 505}, {507, 508}, {509, 520}, {522, 521}, {524, 529}, {599, 530}} {
			actions = append(actions, l.Action(drive.Status(pair[0]), drive.Status(pair[1])))
		}
		l.RunAll(actions...)
	},
})

var _ = addClient(clientStory{
	name:  "retry-twice",
	title: "Two attempts in a row get a 503.",
	rules: retryRules,
	story: meets(drive.Status(http.StatusServiceUnavailable), drive.Status(http.StatusServiceUnavailable)),
})

var _ = addClient(clientStory{
	name:  "retry-gateway-page",
	title: "A gateway answers with an HTML page, and then with an empty body.",
	rules: retryRules,
	story: meets(drive.Page(http.StatusBadGateway), drive.Empty(http.StatusServiceUnavailable)),
})

var _ = addClient(clientStory{
	name:  "retry-500-after-commit",
	title: "The action happens and the answer is a 500 all the same, so no answer is stored for the retry.",
	rules: retryRules,
	story: meets(drive.FailureAfterCommit()),
})

var _ = addClient(clientStory{
	name:  "retry-504-after-commit",
	title: "The action happens while a gateway answers 504 in JSON of its own, so the retry gets the replay.",
	rules: retryRules,
	story: meets(drive.GatewayTimeoutAfterCommit()),
})
