// A game character. The game changes the world and wakes the guard, who works out what to do.
import { setTimeout as animation } from "node:timers/promises";

import { connect, type Context, defineRole, Failed } from "surefoot";

const world = { intruders: 0, bowstringFrayed: true };

class Guard {
  place: "gate" | "armoury" = "gate";
  arrows = 0;
  hasSword = false;

  // A getter is a sensor: it is read afresh before every guarded step.
  get intruders() {
    return world.intruders;
  }

  async walkToArmoury({ signal }: Context) {
    await animation(20, undefined, { signal });
    this.place = "armoury";
  }

  async walkToGate({ signal }: Context) {
    await animation(20, undefined, { signal });
    this.place = "gate";
  }

  takeArrows() {
    this.arrows = 3;
  }

  takeSword() {
    this.hasSword = true;
  }

  shoot() {
    if (world.bowstringFrayed) throw new Failed("the bowstring snaps");
    this.arrows--;
    world.intruders--;
  }

  async charge({ signal }: Context) {
    await animation(20, undefined, { signal });
    world.intruders--;
  }
}

const inArmoury = "place == 'armoury'";
const facingIntruders = "place == 'gate' and intruders > 0";

const role = defineRole<Guard>({
  name: "Guard",
  state: {
    place: { type: "string", values: ["gate", "armoury"] },
    arrows: "int",
    hasSword: "bool",
    intruders: "int",
  },
  goals: {
    safe: { condition: "intruders == 0", priority: "CRITICAL" },
    atPost: "place == 'gate'",
  },
  actions: {
    walkToArmoury: { postcondition: "place = 'armoury'" },
    walkToGate: { postcondition: "place = 'gate'" },
    takeArrows: { precondition: inArmoury, postcondition: "arrows = 3" },
    takeSword: { precondition: inArmoury, postcondition: "hasSword = true" },
    shoot: {
      precondition: `${facingIntruders} and arrows > 0`,
      postcondition: "arrows -= 1, intruders -= 1",
    },
    charge: {
      precondition: `${facingIntruders} and hasSword`,
      postcondition: "intruders -= 1",
      cost: 4,
    },
  },
});

const client = connect();
const agent = await client.attach(new Guard(), { role });
const gameOver = new AbortController();

let raided = false;
await agent.maintain({
  maxReplans: 2, // When the bow fails, look for another way.
  signal: gameOver.signal,
  onStep: ({ action, status, message }) => console.log(action, status, message),
  onResult: ({ allGoalsHold }) => {
    if (!raided) {
      console.log("two intruders appear");
      raided = true;
      world.intruders = 2;
      agent.wake();
    } else if (allGoalsHold) {
      console.log("the gate is safe");
      gameOver.abort();
    }
  },
});
client.close();
