import socket
from collections.abc import Iterator

import pytest
from xquare_conformance import ControlError, Space


@pytest.fixture
def url() -> Iterator[str]:
    """A handler that is down: its port is taken, and refuses connections."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{taken.getsockname()[1]}/webhooks"


def test_a_handler_that_is_down_gets_eight_attempts(xq: Space, url: str) -> None:
    xq.create_endpoint(url=url, events=["voucher.redeemed"])
    xq.trigger(event="voucher.redeemed", amount=1200)
    xq.advance(by="2d")
    [delivery] = xq.list_deliveries(status="failed")
    assert len(delivery["attempts"]) == 8


@pytest.mark.parametrize("amount", [100, 200, 300])
def test_a_space_has_only_its_own_voucher(xq: Space, amount: int) -> None:
    xq.issue_voucher(amount=amount, voucher_code="GIFT")
    assert [voucher["balance"] for voucher in xq.list_vouchers()] == [amount]


def test_a_refusal_has_its_status_and_its_code(xq: Space) -> None:
    with pytest.raises(ControlError, match="404 voucher_not_found"):
        xq.get_voucher("a/b?")
    with pytest.raises(ControlError, match="respond, delay, hold"):
        xq.arm_fault(action="explode")  # type: ignore[arg-type]


def test_none_is_sent_and_an_omitted_field_is_not(xq: Space) -> None:
    xq.patch_billing(credits=3)
    assert xq.patch_billing(suspended=True)["credits"] == 3
    assert xq.patch_billing(credits=None)["credits"] is None


def test_a_list_comes_whole(xq: Space) -> None:
    for _ in range(1001):
        xq.issue_voucher(amount=1)
    assert len(xq.list_vouchers()) == 1001
