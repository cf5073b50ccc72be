package catalog

var endpointRules = []Rule{
	{
		ID: "endpoint.accepts", Level: Must, Source: Derived, Suite: 1,
		Obligation: "A valid delivery reaches a 2xx, if need be after retryable answers, and never gets a 3xx or a final 4xx. That includes duplicates, late events, an event ahead of its predecessor, and any text.",
		Cost:       "XQUARE marks the delivery as failed and stops. The event is lost until someone resends it by hand, and enough failures disable the endpoint.",
		Fixes: []string{
			"Answer 2xx to a duplicate or a stale event, and 503 to one that you cannot handle yet.",
			"Serve the exact URL, with no redirect, login or CSRF check in front of it.",
			"Verify the signature over the raw bytes of the body, and read them as UTF-8.",
			"Judge freshness by the signature's timestamp, never by created_at: a retry can be two days old.",
		},
	},
	{
		ID: "endpoint.not-gone", Level: Must, Source: Derived, Suite: 1,
		Obligation: "An endpoint in service never answers 410.",
		Cost:       "XQUARE pauses the whole endpoint. No event of any voucher arrives until someone resumes it.",
		Fixes:      []string{"Answer 2xx to an event about a voided or unknown voucher. Keep 410 for the day that you retire the URL."},
	},
	{
		ID: "endpoint.dedupe", Level: Must, Source: Published, Suite: 1,
		Obligation: "An event takes effect once, however often and however simultaneously it arrives. The event's id or X-XQ-Delivery may be the basis.",
		Cost:       "Whenever an answer is slow or lost, XQUARE sends the event again, and it is booked twice.",
		Fixes: []string{
			"Insert the event's id under a unique constraint, in the same transaction as its effect, and skip the effect if the id was there.",
			"Do not look the id up first and insert it later: two copies both pass the check.",
			"Keep every id, in a store that all workers share, and count queued events as seen.",
			"Do not key on the signature or its timestamp: both change with each attempt.",
		},
	},
	{
		ID: "endpoint.distinct", Level: Must, Source: Derived, Suite: 1,
		Obligation: "Different events all take effect, however alike they look and however they overlap.",
		Cost:       "A real redemption is mistaken for a copy, or overwritten by its neighbour, and never reaches your books.",
		Fixes: []string{
			"Deduplicate on the whole event id alone, not on the voucher, type, amount, reference or time.",
			"Add to a total in one statement, or lock the voucher's row: reading, changing and writing back loses updates.",
		},
	},
	{
		ID: "endpoint.order", Level: Must, Source: Published, Suite: 1,
		Obligation: "Whatever the order of arrival, a vendor that keeps a voucher's state ends at the newest, with every redemption booked.",
		Cost:       "After a retry your books show an old state: a voided voucher is accepted again, or a redemption is missing.",
		Fixes: []string{
			"Store created_at with the status, and change the status only for a newer event, in one statement. Or fetch the voucher from the API.",
			"Book a redemption even when a newer event came first: only the status goes stale.",
			"Create the voucher's row from whichever event arrives first, or answer 503 until its predecessor has come.",
		},
	},
	{
		ID: "endpoint.retention", Level: Must, Source: Published, Suite: 1,
		Obligation: "Processed ids are remembered for at least 3 days: across a restart, and however many other events came between.",
		Cost:       "A retry can come two days late. If its id was forgotten by then, the event is booked twice.",
		Fixes: []string{
			"Keep processed ids in the database, not in memory or in a cache of fixed size.",
			"Let them expire no sooner than 72 hours after the event arrived.",
		},
	},
	{
		ID: "endpoint.no-loss", Level: Must, Source: Derived, Suite: 1,
		Obligation: "An event answered 2xx takes effect, even after a crash. During temporary trouble the answer is a retryable one (or the event is safely queued), and the retry is then processed.",
		Cost:       "XQUARE takes the delivery as finished and never sends it again, so the event is lost without a trace.",
		Fixes: []string{
			"Answer 2xx only once the effect, or the event in a durable inbox, is committed. Answer 5xx when that fails.",
			"Save the event's id in the same transaction as its effect, never ahead of it.",
			"Retry failed jobs until they succeed, and pick up unfinished ones after a restart.",
			"Process an event however old its created_at is.",
		},
	},
	{
		ID: "endpoint.sub-second", Level: Should, Source: Ours, Suite: 1,
		Obligation: "Events that are milliseconds apart are ordered rightly too.",
		Cost:       "Two quick changes to a voucher can leave you with the earlier one.",
		Fixes:      []string{"Store and compare created_at with its milliseconds."},
	},
	{
		ID: "endpoint.fast", Level: Should, Source: Ours, Suite: 1,
		Obligation: "Answers come within 5 s.",
		Cost:       "Slow answers run into the delivery timeout, and each timeout brings a duplicate.",
		Fixes:      []string{"Store the event, answer, and do slow work afterwards."},
	},
	{
		ID: "endpoint.tolerant", Level: Should, Source: Ours, Suite: 1,
		Obligation: "Unknown event types and fields, other timestamp precisions and large bodies are accepted.",
		Cost:       "The day that XQUARE adds a field or an event type, deliveries start to fail.",
		Fixes: []string{
			"Answer 2xx to event types that you do not know, and ignore unknown fields.",
			"Parse created_at as RFC 3339 with any number of decimals, and allow bodies of 1 MiB.",
		},
	},
	{
		ID: "endpoint.event-id", Level: Should, Source: Ours, Suite: 1,
		Obligation: "One event under two delivery ids takes effect once.",
		Cost:       "If your URL is ever registered twice, every event is booked twice.",
		Fixes:      []string{"Deduplicate on the id in the body rather than on X-XQ-Delivery."},
	},
	{
		ID: "endpoint.own-call", Level: Should, Source: Ours, Suite: 1,
		Obligation: "The answer to its own call and the matching event are booked once.",
		Cost:       "Each redemption that you make yourself is counted twice.",
		Fixes:      []string{"Book redemptions under a unique constraint on the redemption's id, from both the answer and the event."},
	},
	{
		ID: "endpoint.signature", Level: Should, Source: Ours, Suite: 1,
		Obligation: "An unsigned or wrongly signed delivery has no effect.",
		Cost:       "Anyone who learns your URL can write to your books.",
		Fixes:      []string{"Verify the signature before anything else, and refuse a delivery that has none."},
	},
	{
		ID: "endpoint.retry-after", Level: Should, Source: Ours, Suite: 1,
		Obligation: "A Retry-After that it sends is whole seconds.",
		Cost:       "XQUARE promises to honour seconds only, so the retry may come much later than you asked.",
		Fixes:      []string{"Send a whole number of seconds, not a date or a fraction."},
	},
}
