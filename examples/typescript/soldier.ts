// The smallest agent: a class, and its role.
import { connect, defineRole } from "surefoot";

class Soldier {
  health = 30;
  ammo = 5;

  heal() {
    this.health = 100;
  }

  reload() {
    this.ammo = 50;
  }
}

const role = defineRole<Soldier>({
  name: "Soldier",
  state: { health: "int", ammo: "int" },
  goals: { survive: { condition: "health > 0", priority: "CRITICAL" }, armed: "ammo > 10" },
  actions: {
    heal: { precondition: "health <= 50", postcondition: "health = 100", fulfills: ["survive"] },
    reload: { precondition: "ammo <= 10", postcondition: "ammo = 50", fulfills: ["armed"] },
  },
});

const client = connect();
const agent = await client.attach(new Soldier(), { role });
console.log((await agent.think()).join(", "));
client.close();
