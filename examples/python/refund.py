"""A worker for refunds, of which the large ones wait for a manager. docs/guide.md walks through it.

Run as many as you like, and stop or kill them when you like.
"""

from datetime import timedelta
from typing import Annotated, Literal

import shop

import surefoot
from surefoot import Context, Doubt, Failed, Json, Resolution, action, finish, goal, variable


class Refund:
    order_id: int = 0
    order: Json = None
    amount: int | None = None
    decision: Annotated[Literal["approved", "rejected"] | None, variable(external=True)] = None
    paid: bool = False
    closed: bool = False

    is_closed = goal("closed")
    end = finish("closed")

    @action(observes=["order", "amount"], idempotent=True)
    def look_up(self) -> None:
        self.order = shop.order(self.order_id)
        self.amount = self.order["total"]

    @action(precondition="amount > 100", observes=["decision"], within=timedelta(hours=72))
    def ask(self, context: Context) -> None:
        shop.ask_manager(context.instance, context.idempotency_key)

    @action(
        precondition='not paid and (amount <= 100 or decision == "approved")',
        postcondition="paid = true",
        max_attempts=5,
        backoff=1,
    )
    def pay(self, context: Context) -> None:
        try:
            shop.refund(context.instance, self.order, context.idempotency_key)
        except shop.CardClosed as error:
            raise Failed(str(error), new_key=True, retry=False) from error
        self.paid = True

    @action(precondition='paid or decision == "rejected"', postcondition="closed = true")
    def close(self, context: Context) -> None:
        shop.close_ticket(context.instance, context.idempotency_key)
        self.closed = True

    def settle(self, doubt: Doubt) -> Resolution:
        """Finds out what became of a step that a worker died in."""
        return "EXECUTED" if shop.has_done(doubt.idempotency_key) else "NOT_RUN"


if __name__ == "__main__":
    with surefoot.connect() as client:
        client.serve(Refund, concurrency=20, on_doubt=Refund.settle)
