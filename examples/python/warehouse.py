"""A robot that fetches crates through doors: objects, keyed state and actions with parameters."""

from typing import Annotated, NewType

import surefoot
from surefoot import action, goal, objects, variable

Room = NewType("Room", str)
Crate = NewType("Crate", str)


class Robot:
    at: Room
    door: Annotated[dict[tuple[Room, Room], bool], variable(default=False)]
    stored_in: dict[Crate, Room]
    held: Annotated[dict[Crate, bool], variable(default=False)]

    every_warehouse_has = objects(Room, "dock")
    shipped = goal("all(stored_in[c] == dock and not held[c] for c in Crate)")

    def __init__(self, doors: list[tuple[Room, Room]], crates: dict[Crate, Room]) -> None:
        self.at = Room("dock")
        self.door = {pair: True for a, b in doors for pair in [(a, b), (b, a)]}
        self.stored_in = crates

    @action(precondition="door[at, to]", postcondition="at = to")
    def move(self, to: Room) -> None:
        self.at = to

    @action(
        precondition="stored_in[crate] == at and not any(held[c] for c in Crate)",
        postcondition="held[crate] = true",
    )
    def lift(self, crate: Crate) -> None:
        self.held[crate] = True

    @action(precondition="held[crate]", postcondition="held[crate] = false, stored_in[crate] = at")
    def drop(self, crate: Crate) -> None:
        self.held[crate] = False
        self.stored_in[crate] = self.at


dock, aisle, freezer = Room("dock"), Room("aisle"), Room("freezer")
crates = {Crate("bolts"): aisle, Crate("fish"): freezer}
robot = Robot([(dock, aisle), (aisle, freezer)], crates)

with surefoot.connect() as client:
    agent = client.attach(robot, objects={Room: [aisle, freezer], Crate: list(crates)})
    agent.think(on_step=print)
    print(robot.stored_in)
