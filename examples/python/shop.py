"""A stand-in for what refund.py calls: an order system, a help desk and a payment provider.

Like real ones, they outlive the worker, drop a request whose key they have seen, and sometimes
fail. They keep a file for each request in the folder `shop-records`.
"""

import time
from pathlib import Path
from typing import Any

RECORDS = Path("shop-records")


class CardClosed(Exception):
    """The provider refused, and paid nothing."""


def order(order_id: int) -> dict[str, Any]:
    """Odd orders are large. Every tenth was paid with a card that has since been closed."""
    total = 500 if order_id % 2 else 40
    return {"id": order_id, "total": total, "card_closed": order_id % 10 == 0}


def ask_manager(ticket: str, key: str) -> None:
    _record(key, f"ask {ticket}")


def refund(ticket: str, order: dict[str, Any], key: str) -> None:
    if order["card_closed"]:
        raise CardClosed(f"the card of order {order['id']} is closed")
    is_new = _record(key, f"refund {ticket} {order['total']}")
    if is_new and order["id"] % 7 == 0:
        raise TimeoutError("no answer from the provider")  # But it has paid.


def close_ticket(ticket: str, key: str) -> None:
    _record(key, f"close {ticket}")


def has_done(key: str) -> bool:
    return (RECORDS / key).exists()


def _record(key: str, request: str) -> bool:
    """False if the key is not new."""
    time.sleep(0.02)
    is_new = not has_done(key)
    if is_new:
        RECORDS.mkdir(exist_ok=True)
        draft = RECORDS / f".{key}"
        draft.write_text(request + "\n", encoding="utf-8")
        draft.rename(RECORDS / key)
    time.sleep(0.02)
    return is_new
