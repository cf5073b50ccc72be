# Code generated from spec/control.yaml by `go generate ./packages/generate`. DO NOT EDIT.
"""The control API's types, and its operations on one Space."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

if TYPE_CHECKING:
    from typing_extensions import NotRequired

OMITTED: Any = ...  # None is sent, as null


class APIKey(TypedDict):
    """What lets a vendor call one Space."""

    api_key: str
    status: Literal["active", "revoked", "barred"]


class Attempt(TypedDict):
    """One try at a delivery."""

    at: str
    verdict: Literal["accepted", "retryable", "gone", "final"]
    resend: bool
    took_ms: float
    chaos: NotRequired[Literal["lost_answer", "server_error", "rate_limit", "slow", "duplicate", "reorder"]]
    entry: NotRequired[int]
    error: NotRequired[str]
    http_status: NotRequired[int]
    retry_after: NotRequired[str]


class AttemptTrace(TypedDict):
    """For the kind attempt."""

    at: str
    verdict: Literal["accepted", "retryable", "gone", "final"]
    resend: bool
    took_ms: float
    number: int
    delivery_id: str
    delivery_status: Literal["pending", "delivered", "failed"]
    next_attempt_at: str | None
    endpoint_id: str
    url: str
    event_id: str
    event_type: str
    request_headers: str
    request_body: str
    answer_headers: str
    answer_body: str
    answer_clipped: NotRequired[bool]
    chaos: NotRequired[Literal["lost_answer", "server_error", "rate_limit", "slow", "duplicate", "reorder"]]
    entry: NotRequired[int]
    error: NotRequired[str]
    http_status: NotRequired[int]
    request_clipped: NotRequired[bool]
    retry_after: NotRequired[str]


class Billing(TypedDict):
    """What a Space pays for redemptions with. Each costs one credit."""

    credits: int | None
    suspended: bool
    payer: bool
    charged: int


class Call(TypedDict):
    """For the kind call."""

    method: str
    path: str
    operation: str
    api_key: str
    idempotency_key: str
    disposition: Literal["first", "replayed", "guarded", "reused", "in_progress", "not_stored", "unkeyed", "rejected"]
    committed: bool
    status: int
    body: str
    answer: str
    clipped: bool
    took_ms: float
    answer_clipped: NotRequired[bool]
    body_clipped: NotRequired[bool]
    code: NotRequired[str]
    earlier: NotRequired[EarlierCall]
    fault: NotRequired[Strike]
    retry_after: NotRequired[str]


class Chaos(TypedDict):
    """Seeded trouble in both directions, of the kinds that the contract allows."""

    rate: float


class Clock(TypedDict):
    """A reading of a Space's clock."""

    now: str
    speed: float
    next_attempt_at: str | None


class Delivery(TypedDict):
    """One event on its way to one endpoint."""

    id: str
    event_id: str
    event_type: str
    subject: str
    endpoint_id: str
    status: Literal["pending", "delivered", "failed"]
    created_at: str
    next_attempt_at: str | None
    attempts: list[Attempt]
    held: NotRequired[str]
    reason: NotRequired[Literal["attempts_exhausted", "gone", "final_status", "endpoint_paused", "endpoint_disabled", "endpoint_removed"]]


class EarlierCall(TypedDict):
    """The request that a reused key belongs to."""

    path: str
    body: str
    only_formatting: bool


class Endpoint(TypedDict):
    """Where a vendor receives events."""

    id: str
    url: str
    secret: str
    events: list[str]
    status: Literal["active", "failing", "paused", "disabled"]
    failures: int
    held: NotRequired[str]


class Entry(TypedDict):
    """One line of a Space's journal, which says what happened and why."""

    seq: int
    kind: Literal["call", "attempt", "event", "delivery", "endpoint", "control"]
    at: str
    real_at: str
    message: str
    attempt: NotRequired[AttemptTrace]
    call: NotRequired[Call]
    chaos: NotRequired[Literal["lost_answer", "server_error", "rate_limit", "slow", "duplicate", "reorder"]]
    hint: NotRequired[Hint]


class Event(TypedDict):
    """A change to the ledger, in the built-in format whatever the mock's profile."""

    id: str
    type: str
    created_at: str
    data: EventData


class EventData(TypedDict):
    """The records as they stood just after an event."""

    redemption: NotRequired[Redemption]
    sponsor: NotRequired[Sponsor]
    voucher: NotRequired[Voucher]


class Fault(TypedDict):
    """A fault, with what has become of it."""

    id: str
    times: int
    when: Literal["before", "after"]
    action: Literal["respond", "delay", "hold", "drop", "reset", "truncate"]
    remaining: int
    holding: int
    body: NotRequired[Any]
    code: NotRequired[str]
    duration: NotRequired[str]
    held: NotRequired[list[HeldCall]]
    method: NotRequired[str]
    operation: NotRequired[str]
    retry_after: NotRequired[str]
    status: NotRequired[int]


class HeldCall(TypedDict):
    """A call that waits in a fault. The journal gets it only with its answer."""

    at: str
    method: str
    path: str
    idempotency_key: str


class Hint(TypedDict):
    """A pointer to a likely mistake of the vendor's."""

    rule: str
    message: str
    earlier: NotRequired[int]


class Notice(TypedDict):
    """What XQUARE would tell the owner of the Space about an endpoint."""

    id: str
    at: str
    endpoint_id: str
    status: Literal["failing", "disabled"]
    message: str


class Redemption(TypedDict):
    """Money taken from one voucher or one sponsor."""

    id: str
    amount: int
    reference: str
    metadata: Any
    created_at: str
    sponsor_id: NotRequired[str]
    voucher_code: NotRequired[str]


class Scan(TypedDict):
    """The record that a voucher was presented."""

    id: str
    voucher_code: str
    created_at: str


class SpaceSettings(TypedDict):
    """An isolated world in a mock, with its own API keys, ledger, endpoints, faults, journal and clock."""

    id: str
    api_key: str
    speed: float
    seed: int


class Sponsor(TypedDict):
    """One who pays for redemptions until the allowance runs out."""

    id: str
    allowance: int


class Strike(TypedDict):
    """The fault that struck a call."""

    id: str
    action: Literal["respond", "delay", "hold", "drop", "reset", "truncate"]
    when: Literal["before", "after"]


class Summary(TypedDict):
    """The counts of what in a Space may want attention. The first three are of deliveries."""

    pending: int
    delivered: int
    failed: int
    hints: int
    armed_faults: int


class Triggered(TypedDict):
    """What came of a trigger."""

    events: list[Event]
    deliveries: list[Delivery]


class Voucher(TypedDict):
    """A voucher's state. Amounts are in minor units."""

    code: str
    label: str
    amount: int
    balance: int
    status: Literal["active", "suspended", "voided"]
    updated_at: str


class Operations(ABC):
    """The control API of one Space. A list comes whole, oldest first."""

    @abstractmethod
    def _call(self, method: str, path: str, variables: dict[str, object], fields: dict[str, object]) -> object: ...

    @abstractmethod
    def _list(self, path: str, fields: dict[str, object]) -> object: ...

    def perform(self, *, action: Literal["issueVoucher", "redeemVoucher", "suspendVoucher", "reactivateVoucher", "voidVoucher", "redeemSponsor"], amount: int = OMITTED, label: str = OMITTED, metadata: Any = OMITTED, reference: str = OMITTED, sponsor_id: str = OMITTED, voucher_code: str = OMITTED) -> Event:
        """Changes the ledger as XQUARE itself, with no key and no billing, and raises the event.

        action: An action that raises an event. It is also the id of a built-in operation, for a fault.
        amount: To issue or redeem.
        label: For an issue.
        metadata: For a redemption. Any JSON value.
        reference: For a redemption.
        sponsor_id: For redeemSponsor.
        voucher_code: For all but redeemSponsor. An issue with none gets a random one.
        """
        return cast(Event, self._call("POST", "/actions", {}, {"action": action, "amount": amount, "label": label, "metadata": metadata, "reference": reference, "sponsor_id": sponsor_id, "voucher_code": voucher_code}))

    def list_api_keys(self) -> list[APIKey]:
        """Lists the API keys."""
        return cast(list[APIKey], self._list("/api-keys", {}))

    def create_api_key(self, *, key: str = OMITTED) -> APIKey:
        """Adds an API key, which has idempotency keys of its own.

        key: By default a random one.
        """
        return cast(APIKey, self._call("POST", "/api-keys", {}, {"key": key}))

    def bar_api_key(self, key: str) -> APIKey:
        """Makes calls with the key get 403."""
        return cast(APIKey, self._call("POST", "/api-keys/{key}/bar", {"key": key}, {}))

    def restore_api_key(self, key: str) -> APIKey:
        """Lets the key in again."""
        return cast(APIKey, self._call("POST", "/api-keys/{key}/restore", {"key": key}, {}))

    def revoke_api_key(self, key: str) -> APIKey:
        """Makes calls with the key get 401."""
        return cast(APIKey, self._call("POST", "/api-keys/{key}/revoke", {"key": key}, {}))

    def get_billing(self) -> Billing:
        """Reads the billing."""
        return cast(Billing, self._call("GET", "/billing", {}, {}))

    def patch_billing(self, *, credits: int | None = OMITTED, payer: bool = OMITTED, suspended: bool = OMITTED) -> Billing:
        """Changes the fields that are given.

        credits: Null is unlimited.
        """
        return cast(Billing, self._call("PATCH", "/billing", {}, {"credits": credits, "payer": payer, "suspended": suspended}))

    def get_chaos(self) -> Chaos:
        """Reads the rate of chaos."""
        return cast(Chaos, self._call("GET", "/chaos", {}, {}))

    def set_chaos(self, *, rate: float) -> Chaos:
        """Sets the rate of chaos.

        rate: The share of calls and deliveries that meet trouble.
        """
        return cast(Chaos, self._call("PATCH", "/chaos", {}, {"rate": rate}))

    def get_clock(self) -> Clock:
        """Reads the clock."""
        return cast(Clock, self._call("GET", "/clock", {}, {}))

    def set_speed(self, *, speed: float) -> Clock:
        """Sets the speed of the clock.

        speed: Virtual seconds in a real one. 0 is frozen.
        """
        return cast(Clock, self._call("PATCH", "/clock", {}, {"speed": speed}))

    def advance(self, *, by: str) -> Clock:
        """Moves the clock, and answers when every attempt that fell due has settled.

        by: 0s only waits for the attempts that are due.
        """
        return cast(Clock, self._call("POST", "/clock/advance", {}, {"by": by}))

    def advance_to_next_attempt(self) -> Clock:
        """Advances as far as the next delivery attempt, if one waits."""
        return cast(Clock, self._call("POST", "/clock/next", {}, {}))

    def list_deliveries(self, *, endpoint_id: str = OMITTED, search: str = OMITTED, status: Literal["pending", "delivered", "failed"] = OMITTED) -> list[Delivery]:
        """Lists the deliveries.

        search: In any case: part of an event's type or subject, or four or more characters of a delivery's or event's id.
        """
        return cast(list[Delivery], self._list("/deliveries", {"endpoint_id": endpoint_id, "search": search, "status": status}))

    def get_delivery(self, id: str) -> Delivery:
        """Reads a delivery."""
        return cast(Delivery, self._call("GET", "/deliveries/{id}", {"id": id}, {}))

    def duplicate(self, id: str) -> Delivery:
        """Resends a delivery of any status, as when an answer gets lost. A pending one keeps its schedule."""
        return cast(Delivery, self._call("POST", "/deliveries/{id}/duplicate", {"id": id}, {}))

    def resend(self, id: str) -> Delivery:
        """Makes one more attempt at a failed delivery, and answers after it."""
        return cast(Delivery, self._call("POST", "/deliveries/{id}/resend", {"id": id}, {}))

    def list_endpoints(self) -> list[Endpoint]:
        """Lists the endpoints, but not those of `--forward-to` that it does not name at this start."""
        return cast(list[Endpoint], self._list("/endpoints", {}))

    def create_endpoint(self, *, url: str, events: list[str] = OMITTED, secret: str = OMITTED) -> Endpoint:
        """Registers an endpoint for the events raised from now on.

        url: An http or https URL.
        events: The event types that it gets. By default all.
        secret: By default a random one.
        """
        return cast(Endpoint, self._call("POST", "/endpoints", {}, {"url": url, "events": events, "secret": secret}))

    def remove_endpoint(self, id: str) -> None:
        """Removes an endpoint. Its pending deliveries fail."""
        self._call("DELETE", "/endpoints/{id}", {"id": id}, {})

    def get_endpoint(self, id: str) -> Endpoint:
        """Reads an endpoint."""
        return cast(Endpoint, self._call("GET", "/endpoints/{id}", {"id": id}, {}))

    def resume_endpoint(self, id: str) -> Endpoint:
        """Puts an endpoint back in service, and clears its count of failures."""
        return cast(Endpoint, self._call("POST", "/endpoints/{id}/resume", {"id": id}, {}))

    def list_events(self) -> list[Event]:
        """Lists the events, in the built-in format."""
        return cast(list[Event], self._list("/events", {}))

    def list_faults(self) -> list[Fault]:
        """Lists the armed and the lately spent faults."""
        return cast(list[Fault], self._list("/faults", {}))

    def arm_fault(self, *, action: Literal["respond", "delay", "hold", "drop", "reset", "truncate"], body: Any = OMITTED, code: str = OMITTED, duration: str = OMITTED, method: str = OMITTED, operation: str = OMITTED, retry_after: int | str = OMITTED, status: int = OMITTED, times: int = OMITTED, when: Literal["before", "after"] = OMITTED) -> Fault:
        """Arms a fault behind those already armed.

        action: A kind of trouble that a fault makes.
        body: For respond. A string is sent as the text that it holds.
        code: For respond. By default the usual one for the status.
        duration: For delay. Real time, an hour at most.
        method: Strikes only calls with this method, such as POST. By default any.
        operation: An operation id. By default any.
        retry_after: For respond.
        status: For respond.
        times: How many calls it strikes. By default 1.
        when: By default before.
        """
        return cast(Fault, self._call("POST", "/faults", {}, {"action": action, "body": body, "code": code, "duration": duration, "method": method, "operation": operation, "retry_after": retry_after, "status": status, "times": times, "when": when}))

    def get_fault(self, id: str) -> Fault:
        """Reads a fault."""
        return cast(Fault, self._call("GET", "/faults/{id}", {"id": id}, {}))

    def release_fault(self, id: str) -> Fault:
        """Disarms a fault of any kind, and lets the calls that wait in it go on."""
        return cast(Fault, self._call("POST", "/faults/{id}/release", {"id": id}, {}))

    def list_journal(self, *, kind: Literal["call", "attempt", "event", "delivery", "endpoint", "control"] = OMITTED, disposition: Literal["first", "replayed", "guarded", "reused", "in_progress", "not_stored", "unkeyed", "rejected"] = OMITTED, mark: Literal["hint", "chaos"] = OMITTED, search: str = OMITTED, wait: str = OMITTED) -> list[Entry]:
        """Lists what happened, and why. The cursor of an entry is its `seq`.

        mark: Only the entries that have this field.
        search: In any case: part of a call's path, key or code, of an attempt's event type, or of another entry's message, or four or more characters of an attempt's ids.
        wait: With nothing to show, waits this long for an entry; a minute at most.
        """
        return cast(list[Entry], self._list("/journal", {"kind": kind, "disposition": disposition, "mark": mark, "search": search, "wait": wait}))

    def get_entry(self, seq: int) -> Entry:
        """Reads a journal entry."""
        return cast(Entry, self._call("GET", "/journal/{seq}", {"seq": seq}, {}))

    def list_notices(self) -> list[Notice]:
        """Lists what the owner of the Space was told."""
        return cast(list[Notice], self._list("/notices", {}))

    def reset_space(self) -> SpaceSettings:
        """Makes a Space as new, keeping its id, API keys, speed, seed and rate of chaos."""
        return cast(SpaceSettings, self._call("POST", "/reset", {}, {}))

    def list_scans(self) -> list[Scan]:
        """Lists the scans."""
        return cast(list[Scan], self._list("/scans", {}))

    def list_sponsors(self) -> list[Sponsor]:
        """Lists the sponsors."""
        return cast(list[Sponsor], self._list("/sponsors", {}))

    def create_sponsor(self, *, allowance: int, id: str = OMITTED) -> Sponsor:
        """Adds a sponsor.

        id: By default a random one.
        """
        return cast(Sponsor, self._call("POST", "/sponsors", {}, {"allowance": allowance, "id": id}))

    def get_sponsor(self, id: str) -> Sponsor:
        """Reads a sponsor."""
        return cast(Sponsor, self._call("GET", "/sponsors/{id}", {"id": id}, {}))

    def patch_sponsor(self, id: str, *, allowance: int) -> Sponsor:
        """Sets the allowance that remains."""
        return cast(Sponsor, self._call("PATCH", "/sponsors/{id}", {"id": id}, {"allowance": allowance}))

    def get_summary(self) -> Summary:
        """Counts deliveries, hints and armed faults."""
        return cast(Summary, self._call("GET", "/summary", {}, {}))

    def trigger(self, *, event: str, amount: int = OMITTED, duplicate: bool = OMITTED, out_of_order: bool = OMITTED, sponsor_id: str = OMITTED, voucher_code: str = OMITTED) -> Triggered:
        """Makes an event of some type true, and answers after its first attempts.

        event: An event type.
        amount: To issue or redeem.
        duplicate: Delivers the event twice.
        out_of_order: Raises a neighbouring event too, and delivers the newer first.
        sponsor_id: A sponsor is made if this is absent or not in use.
        voucher_code: A voucher is issued if this is absent or not in use.
        """
        return cast(Triggered, self._call("POST", "/triggers", {}, {"event": event, "amount": amount, "duplicate": duplicate, "out_of_order": out_of_order, "sponsor_id": sponsor_id, "voucher_code": voucher_code}))

    def list_vouchers(self) -> list[Voucher]:
        """Lists the vouchers."""
        return cast(list[Voucher], self._list("/vouchers", {}))

    def get_voucher(self, code: str) -> Voucher:
        """Reads a voucher."""
        return cast(Voucher, self._call("GET", "/vouchers/{code}", {"code": code}, {}))
