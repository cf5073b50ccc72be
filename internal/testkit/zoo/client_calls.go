package zoo

import "fmt"

// keyFor gives one call a key of another kind than the action's id.
func keyFor(call string, key func(*action) string) func(*client) {
	return keyIs(func(a *action) string {
		if a.Call == call {
			return key(a)
		}
		return a.ID
	})
}

func otherCallFaults() []Member {
	const perAction = "client.key-per-action"
	return []Member{{
		Name: "issue-key-per-attempt", Breaks: "client.key-stable", Scenario: "issue-retry", settings: with("issue"),
		Story:  "Keys redemptions well, and draws a new key for each attempt to issue.",
		client: keyFor("issue", func(*action) string { return newID() }),
	}, {
		Name: "issue-key-is-amount", Breaks: perAction, Scenario: "issue-look-alike", settings: with("issue"),
		Story:  "Its key for a new card is a hash of the request, so two cards of one amount are one.",
		client: keyFor("issue", func(a *action) string { return fmt.Sprint("card-", a.Amount) }),
	}, {
		Name: "scan-key-is-code", Breaks: perAction, Scenario: "scan-look-alike", settings: with("scan"),
		Story:  "Its key for a scan is the voucher's code, so a second scan is never recorded.",
		client: keyFor("scan", func(a *action) string { return "scan-" + a.Voucher }),
	}, {
		Name: "key-is-verb-and-code", Breaks: perAction, Scenario: "suspend-look-alike", settings: with("suspend", "reactivate"),
		Story:  "Its key for a suspension is the verb and the code, so a second one is only a replay.",
		client: keyFor("suspend", func(a *action) string { return a.Call + "-" + a.Voucher }),
	}, {
		Name: "void-is-not-retried", Breaks: "client.retries", Scenario: "void-retry", settings: with("void"),
		Story:  "The call that voids was written later, and makes one attempt.",
		client: func(c *client) { c.retry = func(a *action) bool { return a.Call != "void" && a.last.retryable() } },
	}}
}
