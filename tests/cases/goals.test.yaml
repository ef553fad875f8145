# Goals that shift with the state, and with the objects.
role:
  name: Camper
  state: {thirst: 60, cold: 90, fuel: 1}
  goals:
    - {name: watered, when: thirst > 50, condition: thirst < 20, utility: thirst}
    - {name: warm, when: cold > 50, condition: cold < 20, utility: cold}
  actions:
    - {name: drink, precondition: fuel > 0, postcondition: thirst -= 45; fuel -= 1}
    - {name: warmUp, precondition: fuel > 0, postcondition: cold = 0; fuel -= 1}
tests:
  - {name: the worse need wins, expect: {steps: [warmUp], goals: {warm: PLANNED, watered: CONFLICT}}}
  - {name: whichever it is, state: {thirst: 62, cold: 55}, expect: {steps: [drink]}}
  - {name: a mild need is left alone, state: {thirst: 40, cold: 40}, expect: {steps: [], goals: {watered: INACTIVE, warm: INACTIVE}}}
  - {name: one goal at a time, state: {fuel: 5}, max_goals: 1, expect: {steps: [warmUp], goals: {watered: DEFERRED}}}
  - name: a goal stays active until it is met
    call: think
    state: {thirst: 90, cold: 0, fuel: 5}
    expect: {steps: [drink, drink], success: true}
---
role:
  name: Courier
  types: {parcel: [p1, p2, p3]}
  state: {"addressed[parcel]": true, "addressed[p2]": false, "done[parcel]": false, "urgency[parcel]": 0, "urgency[p3]": 9}
  goals: [{name: ship, each: {p: parcel}, condition: "done[p]", utility: "urgency[p]"}]
  actions:
    - {name: deliver, parameters: {p: parcel}, precondition: "addressed[p]", postcondition: "done[p] = true"}
tests:
  - name: one bad parcel stops no other
    expect: {steps: [deliver(p3), deliver(p1)], goals: {ship(p1): PLANNED, ship(p2): UNREACHABLE, ship(p3): PLANNED}}
---
role:
  name: Walker
  state: {wolf: false, there: false}
  goals:
    - {name: safe, condition: not wolf, priority: CRITICAL}
    - {name: there, condition: there}
  actions:
    - {name: walk, postcondition: there = true, interruptible: true}
    - {name: hide, precondition: wolf, postcondition: wolf = false}
tests:
  - name: a long step is cut short, and taken again
    call: serve
    bodies: {walk: {takes: 10s}}
    later: [{after: 2s, set: {wolf: true}}]
    expect: {rows: [STOPPED, EXECUTED, EXECUTED], steps: [hide, walk], status: DONE, elapsed: 12s}
---
role:
  name: Plumber
  types: {joint: [main, tee, sink, bath]}
  state:
    pipe[joint, joint]: false
    pipe[main, tee]: true
    pipe[tee, sink]: true
    pipe[tee, bath]: true
    open[joint]: false
    open[bath]: true
  derived:
    wet:
      parameters: {j: joint}
      value: j == main or (open[j] and any(pipe[k, j] and wet[k] for k in joint))
    taps: count(open[j] for j in joint)
  invariants: [taps <= 3]
  goals: [{name: washing, condition: "wet[sink] and not wet[bath]"}]
  actions:
    - {name: turnOn, parameters: {j: joint}, postcondition: "open[j] = true"}
    - {name: turnOff, parameters: {j: joint}, postcondition: "open[j] = false"}
tests:
  - {name: a derived fact follows the state both ways, expect: {cost: 3, optimal: true, state: {"open[tee]": true, "open[bath]": false}}}
