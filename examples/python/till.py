"""A till that redeems vouchers through an outbox. It exits with 0 for succeeded and 75 for pending."""

import argparse
import os
import sys

from outbox import Outbox
from xquare import Api

PATIENCE = 8.0  # seconds for which a customer waits at the till


def open_outbox() -> Outbox:
    return Outbox(os.environ.get("TILL_DB", "till.db"), Api(os.environ["XQ_BASE_URL"], os.environ["XQ_API_KEY"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    sell = commands.add_parser("sell", help="redeem a voucher, once for each receipt")
    sell.add_argument("receipt")
    sell.add_argument("voucher")
    sell.add_argument("amount", type=int)
    commands.add_parser("check", help="go on with a sale, if it is due").add_argument("receipt")
    commands.add_parser("work", help="try every sale that is due; run it each minute")
    args = parser.parse_args()
    for name in ("XQ_BASE_URL", "XQ_API_KEY"):
        if not os.environ.get(name):
            parser.error(f"{name} is not set")

    outbox = open_outbox()
    if args.command == "work":
        outbox.work()
        return 0
    try:
        if args.command == "sell":
            outbox.add(args.receipt, args.voucher, args.amount)
        sale = outbox.settle(args.receipt, PATIENCE)
    except ValueError as error:
        parser.error(str(error))
    print(f"{sale.state}: {sale.detail}")
    return {"succeeded": 0, "pending": 75}.get(sale.state, 1)


if __name__ == "__main__":
    sys.exit(main())
