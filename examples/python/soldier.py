"""The smallest agent: a class that is its own role."""

import surefoot
from surefoot import action, goal


class Soldier:
    health: int = 30
    ammo: int = 5

    survive = goal("health > 0", priority="CRITICAL")
    armed = goal("ammo > 10")

    @action(precondition="health <= 50", postcondition="health = 100", fulfills=["survive"])
    def heal(self) -> None:
        self.health = 100

    @action(precondition="ammo <= 10", postcondition="ammo = 50", fulfills=["armed"])
    def reload(self) -> None:
        self.ammo = 50


with surefoot.connect() as client:
    print(", ".join(client.attach(Soldier()).think()))
