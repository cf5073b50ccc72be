from till import redeem
from xquare_conformance import Space


def test_the_answer_is_lost_and_my_client_retries(xq: Space) -> None:
    code = xq.issue_voucher(amount=5000)["code"]
    xq.arm_fault(operation="redeemVoucher", when="after", action="drop")
    redeem(xq.url, xq.api_key, code, 1200, "receipt-1")
    assert xq.get_voucher(code)["balance"] == 3800
    assert [entry["call"]["disposition"] for entry in xq.list_journal(kind="call")] == ["first", "replayed"]
