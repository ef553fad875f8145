# Kinds of fault that users of other planners have reported, and the rules of planning.
role:
  name: Overestimate
  state: {a: false, b: false, c: false, d: false, image: false}
  goals: [{name: all, condition: a && b && c && d}]
  actions:
    - {name: setA, postcondition: a = true}
    - {name: setB, postcondition: b = true}
    - {name: setC, postcondition: c = true}
    - {name: setD, postcondition: d = true}
    - {name: bake, postcondition: image = true}
    - {name: rollAll, precondition: image, postcondition: "a = true, b = true, c = true, d = true"}
tests:
  - {name: counting open conditions overestimates, expect: {steps: [bake, rollAll], cost: 2, optimal: true}}
---
role:
  name: Patcher
  state: {serving: true, patched: false, canStart: true}
  goals:
    - {name: patched, condition: patched}
    - {name: serving, condition: serving, priority: CRITICAL}
  actions:
    - {name: patch, postcondition: patched = true; serving = false}
    - {name: start, precondition: canStart && !serving, postcondition: serving = true}
tests:
  - {name: restores a goal that a step undoes, expect: {steps: [patch, start], goals: {serving: PLANNED, patched: PLANNED}}}
  - name: a lower goal never costs a higher one
    state: {canStart: false}
    expect: {steps: [], goals: {serving: ALREADY_HOLDS, patched: CONFLICT}}
---
role:
  name: Publisher
  state: {stage: {type: string, values: [draft, reviewed, live], initial: draft}}
  goals: [{name: live, condition: stage == 'live'}]
  actions:
    - {name: publish, precondition: stage == "reviewed", postcondition: stage = "live"}
    - {name: review, precondition: stage == "draft", postcondition: stage = "reviewed"}
tests:
  - {name: chains through one variable, strategy: backward-chaining, expect: {steps: [review, publish]}}
---
role:
  name: Shopper
  state: {gold: 3, price: 7, sword: false}
  goals: [{name: armed, condition: sword}]
  actions:
    - {name: work, precondition: gold < 20, postcondition: gold += 2}
    - {name: buy, precondition: gold >= price, postcondition: "sword = true, gold -= price"}
tests:
  - {name: repeats a step and compares two variables, expect: {steps: [work, work, buy]}}
  - {name: backward chaining repeats too, strategy: backward-chaining, expect: {steps: [work, work, buy]}}
  - {name: proves a numeric bound, state: {price: 50}, expect: {steps: [], goals: {armed: UNREACHABLE}}}
---
role:
  name: Runner
  state: {weight: 9, there: false}
  goals: [{name: there, condition: there}]
  actions:
    - {name: run, postcondition: there = true, cost: weight}
    - {name: drop, precondition: weight > 1, postcondition: weight = 1, cost: 2}
tests:
  - {name: a cost is read where the step is taken, expect: {steps: [drop, run], cost: 3}}
---
role:
  name: Bootstrap
  state: {dns: false, cert: false, fed: false}
  goals:
    - {name: cert, condition: cert, priority: CRITICAL}
    - {name: fed, condition: fed}
  actions:
    - {name: issue, precondition: dns, postcondition: cert = true}
    - {name: register, precondition: cert, postcondition: dns = true}
    - {name: eat, postcondition: fed = true}
tests:
  - {name: a cycle is a proof and stops nothing else, expect: {steps: [eat], goals: {cert: UNREACHABLE, fed: PLANNED}}}
  - {name: being stuck does not look like being done, call: think, state: {fed: true}, expect: {steps: [], failure: NO_PLAN}}
---
role:
  name: Burglar
  state: {locked: {type: bool}, badge: false, inside: false}
  goals: [{name: inside, condition: inside}]
  actions:
    - {name: enter, precondition: not locked or badge, postcondition: inside = true}
    - {name: getBadge, postcondition: badge = true, cost: 5}
tests:
  - {name: unknown is not false, expect: {steps: [getBadge, enter], cost: 6}}
  - {name: until it is reported, state: {locked: false}, expect: {steps: [enter]}}
---
role:
  name: Payer
  state: {balance: 150, paid: true}
  goals: [{name: paid, condition: paid}]
  actions:
    - {name: pay, precondition: balance >= 100, postcondition: "balance -= 100, paid = true", fulfills: [paid]}
tests:
  - {name: upkeep never pays twice, expect: {steps: [], goals: {paid: ALREADY_HOLDS}}}
---
role:
  name: Thermostat
  state: {degrees: 20}
  goals:
    - {name: warm, condition: degrees > 15}
    - {name: cool, condition: degrees < 25}
  actions:
    - {name: heat, precondition: degrees < 21, postcondition: degrees = 22, fulfills: [warm]}
    - {name: chill, precondition: degrees > 21, postcondition: degrees = 20, fulfills: [cool]}
tests:
  - {name: upkeep never oscillates, expect: {steps: []}}
---
role:
  name: Watchdog
  state: {healthy: {type: bool}}
  goals: [{name: healthy, condition: healthy}]
  actions:
    - {name: restart, postcondition: healthy = true}
tests:
  - {name: a silent sensor restarts nothing, expect: {steps: [], goals: {healthy: UNKNOWN}}}
---
role:
  name: Diver
  state: {air: 2, depth: 0, pearl: false}
  invariants: [air > 0]
  goals: [{name: pearl, condition: pearl}]
  actions:
    - {name: dive, precondition: depth < 3, postcondition: "depth += 1, air -= 1"}
    - {name: fill, precondition: depth == 0, postcondition: air = 4, cost: 3}
    - {name: grab, precondition: depth == 3, postcondition: pearl = true}
tests:
  - {name: an invariant holds on the way, expect: {steps: [fill, dive, dive, dive, grab], cost: 7}}
  - name: and against the real state
    call: think
    bodies: {fill: {}}
    expect: {steps: [fill, dive], failure: PRECONDITION_STALE, state: {air: 1}}
  - name: a broken one is not made worse
    call: handle
    state: {air: 0}
    steps: [dive, fill, dive]
    expect: {rows: [PRECONDITION_STALE, EXECUTED, EXECUTED]}
---
role:
  name: Swapper
  state: {left: 1, right: 2, half: false}
  goals:
    - {name: swapped, condition: left == 2 && right == 1}
    - {name: half, condition: half}
  actions:
    - {name: swap, postcondition: "left = right, right = left"}
    - {name: mark, precondition: right / left == 0.5, postcondition: half = true}
tests:
  - {name: assignments read the old state and division is real, expect: {steps: [swap, mark]}}
---
# Not searched exhaustively: n only ever takes even values.
role:
  name: Counter
  state: {n: 0}
  goals: [{name: seven, condition: n == 7}]
  actions:
    - {name: up, postcondition: n += 2}
    - {name: down, postcondition: n -= 2}
tests:
  - {name: an endless space ends promptly, expect: {steps: [], goals: {seven: [LIMIT_REACHED, UNREACHABLE]}}}
