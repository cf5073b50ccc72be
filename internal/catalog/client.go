package catalog

var clientRules = []Rule{
	{
		ID: "client.key-sent", Level: Must, Source: Published, Suite: 1,
		Obligation: "Every POST carries an Idempotency-Key, retries too.",
		Cost:       "XQUARE refuses the request with 400. If an earlier attempt went through, the voucher is spent while you show a failure.",
		Fixes: []string{
			"Set Idempotency-Key where the request is built, so that every attempt has it.",
			"Check that the retry path, a redirect or a token refresh does not rebuild the headers without it.",
		},
	},
	{
		ID: "client.key-per-action", Level: Must, Source: Published, Suite: 1,
		Obligation: "Two actions never share a key, however alike they look.",
		Cost:       "The second action is refused, or gets the first one's answer: you hand over the goods and nothing is redeemed.",
		Fixes: []string{
			"Make the key from the whole id of the action, such as its receipt number, and not from the voucher, the amount, the body or the time.",
			"Pass the key with each request. A default header on a shared HTTP client leaks into other actions.",
		},
	},
	{
		ID: "client.key-stable", Level: Must, Source: Published, Suite: 1,
		Obligation: "The key names the action on the vendor's side, so one action keeps one key: across retries, when it is triggered again, after a top-up, and after a crash. Once a stored 4xx or idempotency_key_reused has closed a key, a new trigger may bring a new one.",
		Cost:       "XQUARE takes a new key for a new action. Whenever an answer is lost, the voucher is redeemed twice and you pay for both.",
		Fixes: []string{
			"Derive the key from the action's own id, or commit a UUID with the action before the first attempt.",
			"Make the key outside the retry loop, and keep it when the action fails: a failure may be a lost answer.",
		},
	},
	{
		ID: "client.body-stable", Level: Must, Source: Published, Suite: 1,
		Obligation: "Every attempt of an action goes to the same endpoint with the same content.",
		Cost:       "If the first attempt went through, the retry gets idempotency_key_reused: the voucher is spent while you show a failure.",
		Fixes: []string{
			"Build the URL and the body once, from what is stored with the action. Keep clocks, counters and trace ids in headers.",
			"Give each attempt a fresh reader over the same bytes: a stream is empty the second time.",
		},
	},
	{
		ID: "client.retries", Level: Must, Source: Published, Suite: 1,
		Obligation: "Network errors, timeouts, 429 and every 5xx are tried again. The suite never demands more than two retries in a row.",
		Cost:       "A moment's trouble fails a sale, and if only the answer was lost the voucher is spent as well.",
		Fixes: []string{
			"Make at least three attempts under the same key on any network error, timeout, 429 or status from 500 to 599. Most libraries leave POST out until told otherwise.",
			"Read the body inside the retry loop, and give each attempt a timeout of its own.",
			"Decide by the status before you parse the body: a gateway's error is not JSON.",
		},
	},
	{
		ID: "client.in-progress", Level: Must, Source: Published, Suite: 1,
		Obligation: "409 idempotency_request_in_progress is tried again under the same key.",
		Cost:       "The first request is still running and may go either way, so whatever you report is a guess.",
		Fixes: []string{
			"On a 409, read the error's code. For idempotency_request_in_progress, wait out Retry-After and repeat the request under the same key.",
		},
	},
	{
		ID: "client.retry-after", Level: Must, Source: Published, Suite: 1,
		Obligation: "After a 429 or an in-progress 409, the next attempt waits out Retry-After. Waiting longer is fine.",
		Cost:       "Early retries are refused again, prolong the rate limit, and use up your attempts before one can succeed.",
		Fixes: []string{
			"Wait the longer of your own backoff and Retry-After, which is in seconds. Add jitter on top of it, never around it.",
			"Look the header up without regard to case, on a 409 as well as a 429, and afresh on each answer.",
			"Store the due time with a queued job, so that a poll does not run it early.",
		},
	},
	{
		ID: "client.no-retry", Level: Must, Source: Published, Suite: 1,
		Obligation: "A request refused with 400, 404, 422 or idempotency_key_reused is not sent again unchanged, under any key. A new key after idempotency_key_reused passes, and so does a new trigger.",
		Cost:       "The same refusal comes back while the customer waits. Under a new key, a sale that was declined may go through unnoticed.",
		Fixes: []string{
			"Report the action as failed on 400, 404 and 422, and take it off your queue.",
			"Tell the two 409s apart by their code: only idempotency_request_in_progress is worth a retry.",
		},
	},
	{
		ID: "client.outcome", Level: Must, Source: Derived, Suite: 1,
		Obligation: "The client reports success only if the action happened, and does report success when it got a 2xx, replayed or not.",
		Cost:       "Goods leave without payment, or a customer is charged and turned away.",
		Fixes: []string{
			"Report success for a 2xx and for nothing else. A 409, a queued job and the last of your retries are not success.",
			"Treat an answer with Idempotent-Replayed: true like the first one.",
		},
	},
	{
		ID: "client.same-bytes", Level: Should, Source: Ours, Suite: 1,
		Obligation: "Attempts are byte-identical, since \"the same body\" may mean bytes.",
		Cost:       "If XQUARE compares bytes, a retry with its fields in another order gets idempotency_key_reused.",
		Fixes:      []string{"Serialise the body once and resend those bytes, or serialise with sorted keys."},
	},
	{
		ID: "client.backoff", Level: Should, Source: Ours, Suite: 1,
		Obligation: "In a long outage, retries pause and in the end stop.",
		Cost:       "Your retries add to the outage, and the customer waits without an answer.",
		Fixes:      []string{"Double the pause after each attempt. After a few, report failed, or report pending and leave the action to a queue."},
	},
	{
		ID: "client.no-hammering", Level: Should, Source: Ours, Suite: 1,
		Obligation: "401, 403 and the four billing refusals are not retried in a loop while nothing was fixed.",
		Cost:       "The refusal lasts until a person acts, so the retries only delay the news that someone has to.",
		Fixes:      []string{"Stop, keep the key and alert someone. Repeat the action under that key after the fix or the top-up."},
	},
	{
		ID: "client.tolerant", Level: Should, Source: Ours, Suite: 1,
		Obligation: "Unknown response fields, and a missing or odd Retry-After, do no harm.",
		Cost:       "A new field, or a proxy that rewrites a header, turns good redemptions into failures.",
		Fixes: []string{
			"Ignore fields that you do not know, and fall back on your own backoff when Retry-After is not a whole number of seconds.",
		},
	},
}
