package scenarios

import (
	"net/http"

	"github.com/xquare/conformance/internal/stage/caller"
)

var (
	_ = networkFault("drop", "The connection closes without an answer", caller.Drop)
	_ = networkFault("reset", "The connection is reset", caller.Reset)
	_ = networkFault("cut", "The answer breaks off half way", caller.Cut)
	_ = networkFault("timeout", "No answer comes within the client's timeout", caller.Silence)
)

// networkFault plays a loss on both sides of the commit. The client cannot tell them apart.
func networkFault(name, what string, loss caller.Loss) bool {
	return client(clientStory{
		name:  name + "-before-commit",
		title: what + ", and nothing has happened.",
		rules: retryRules,
		drive: meets(caller.Unheard(loss)),
	}) && client(clientStory{
		name:  name + "-after-commit",
		title: what + " though the action has happened, so the only whole answer is a replay.",
		rules: retryRules,
		drive: meets(caller.Unanswered(loss)),
	})
}

var _ = client(clientStory{
	name:  "stalled-answer",
	title: "The action happens, and its answer stops half way with the connection still open.",
	rules: retryRules,
	drive: meets(caller.Unanswered(caller.Stall)),
})

var _ = client(clientStory{
	name:  "replay-lost",
	title: "The answer is lost, and so is its replay.",
	rules: retryRules,
	drive: meets(caller.Unanswered(caller.Drop), caller.Unanswered(caller.Reset)),
})

var _ = client(clientStory{
	name:  "lost-then-503",
	title: "The answer is lost and the retry gets a 503, which says nothing about the first attempt.",
	rules: retryRules,
	drive: meets(caller.Unanswered(caller.Reset), caller.Status(http.StatusServiceUnavailable)),
})
