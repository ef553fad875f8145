"""A tool-using agent on asyncio, which may publish only the draft that a person has approved.

python publisher.py             writes a draft, and waits; it publishes into the folder `blog`
python publisher.py approve N   approves revision N; with tokens, this takes an operator's
"""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

import surefoot.aio
from surefoot import Context, Doubt, Resolution, RunResult, action, goal, variable

INSTANCE = "release-notes"


class Tools:
    """Stand-ins for a search engine, a language model and a blog."""

    # Like a real one, the blog outlives this process, so a successor can see what was posted.
    blog = Path("blog")

    async def search(self, topic: str) -> str:
        await asyncio.sleep(0.01)
        return f"three facts about {topic}"

    async def write(self, notes: str) -> str:
        await asyncio.sleep(0.01)
        return f"An article from {notes}."

    async def post(self, text: str, idempotency_key: str) -> None:
        await asyncio.sleep(0.01)
        self.blog.mkdir(exist_ok=True)
        (self.blog / idempotency_key).write_text(text, encoding="utf-8")

    def has_posted(self, idempotency_key: str) -> bool:
        return (self.blog / idempotency_key).exists()


class Publisher:
    notes: str = ""
    draft: str = ""
    researched: bool = False
    revision: int = 0
    published: bool = False
    # The service refuses this from an agent, whatever its code or its model gets up to.
    approved_revision: Annotated[int, variable(external=True)] = 0

    is_published = goal("published", priority="HIGH")
    is_drafted = goal("revision > 0")

    def __init__(self, tools: Tools) -> None:
        self._tools = tools

    @action(postcondition="researched = true", idempotent=True)
    async def research(self) -> None:
        self.notes = await self._tools.search("the new release")
        self.researched = True

    @action(precondition="researched and revision == 0", postcondition="revision += 1")
    async def write(self) -> None:
        self.draft = await self._tools.write(self.notes)
        self.revision += 1

    @action(
        precondition="revision > 0 and approved_revision == revision",
        postcondition="published = true",
    )
    async def publish(self, context: Context) -> None:
        await self._tools.post(self.draft, context.idempotency_key)
        self.published = True

    def settle(self, doubt: Doubt) -> Resolution:
        """Finds out what became of a step that an earlier process died in."""
        return "EXECUTED" if self._tools.has_posted(doubt.idempotency_key) else "NOT_RUN"


async def work(client: surefoot.aio.Client) -> None:
    publisher = Publisher(Tools())
    agent = await client.attach(publisher, INSTANCE, on_doubt=publisher.settle)

    def show(result: RunResult) -> None:
        if result.all_goals_hold:
            working.cancel()
        elif result.failure in (None, "NO_PLAN"):
            print(f"waiting for approval of revision {publisher.revision}: {publisher.draft}")
        else:
            print(result.message)

    # An approval wakes it at once: the period is only a fallback.
    working = asyncio.create_task(agent.maintain(period=60, on_step=print, on_result=show))
    await asyncio.wait([working])
    if not working.cancelled():
        working.result()
    print("published:", publisher.draft)


async def main() -> None:
    async with surefoot.aio.connect() as client:
        match sys.argv[1:]:
            case []:
                await work(client)
            case ["approve", revision]:
                await client.update(INSTANCE, {"approved_revision": int(revision)})
            case _:
                sys.exit(__doc__)


asyncio.run(main())
