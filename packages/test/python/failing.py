from till import redeem
from xquare_conformance import Space


def test_a_till_that_takes_a_new_key(xq: Space) -> None:
    xq.issue_voucher(amount=5000, voucher_code="GIFT")
    redeem(xq.url, xq.api_key, "GIFT", 1200, "try-1")
    redeem(xq.url, xq.api_key, "GIFT", 1200, "try-2")
    assert xq.get_voucher("GIFT")["balance"] == 3800
