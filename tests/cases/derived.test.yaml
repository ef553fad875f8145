# Derived facts, counts and sums in runs.
role:
  name: Operator
  types: {replica: [a, b, c, d]}
  state: {"up[replica]": true, "drained[replica]": false, "patched[replica]": false}
  derived:
    serving: {parameters: {r: replica}, value: "up[r] and not drained[r]"}
    capacity: count(serving[r] for r in replica)
  invariants: [capacity >= 3]
  goals: [{name: patched, condition: "all(patched[r] and serving[r] for r in replica)"}]
  actions:
    - {name: drain, parameters: {r: replica}, postcondition: "drained[r] = true"}
    - {name: patch, parameters: {r: replica}, precondition: "not serving[r]", postcondition: "patched[r] = true"}
    - {name: restore, parameters: {r: replica}, postcondition: "drained[r] = false"}
tests:
  - {name: one replica at a time, call: think, expect: {success: true}}
  - {name: at the least cost, expect: {cost: 12, optimal: true}}
  - {name: none can be spared, state: {"up[d]": false}, expect: {steps: [], goals: {patched: UNREACHABLE}}}
  - name: a report that breaks the count stops the plan
    call: think
    state: {"patched[b]": true, "patched[c]": true, "patched[d]": true}
    bodies: {drain: {set: {"drained[a]": true, "up[b]": false}}}
    expect: {failure: INVARIANT_BROKEN}
---
role:
  name: Inspector
  types: {joint: [main, tee, sink]}
  state:
    pipe[joint, joint]: false
    pipe[main, tee]: true
    pipe[tee, sink]: true
    pipe[sink, tee]: true
    open[joint]: {type: bool}
    washed: false
  derived:
    wet:
      parameters: {j: joint}
      value: j == main or (open[j] and any(pipe[k, j] and wet[k] for k in joint))
  goals: [{name: washed, condition: washed}]
  actions:
    - {name: look, parameters: {j: joint}, observes: ["open[j]"]}
    - {name: wash, precondition: "wet[sink]", postcondition: washed = true}
tests:
  - {name: what a fact reads is found out, expect: {steps: [look(tee), look(sink), wash]}}
  - {name: a loop does not feed itself, state: {"open[tee]": false, "open[sink]": true}, expect: {steps: []}}
---
role:
  name: Warden
  types: {pen: [north, south]}
  state: {"sheep[pen]": 3, "hay[pen]": 0, "hay[south]": 9, alarm: {initial: 0, external: true}, calm: false}
  derived:
    short: {parameters: {p: pen}, value: "clamp(sheep[p] - hay[p], 0, 10)"}
    danger: sqrt(alarm) >= 2
  goals:
    - {name: safe, when: danger, condition: calm, priority: CRITICAL}
    - {name: fed, each: {p: pen}, condition: "short[p] == 0", utility: "short[p]"}
  actions:
    - {name: feed, parameters: {p: pen}, postcondition: "hay[p] += short[p]"}
    - {name: soothe, postcondition: calm = true}
tests:
  - {name: goals read facts, expect: {steps: [feed(north)], goals: {safe: INACTIVE}}}
  - name: a change to what a fact reads wakes the instance
    call: serve
    later: [{after: 1h, set: {alarm: 4}}]
    expect: {steps: [feed(north), soothe], elapsed: 1h}
---
role:
  name: Reaper
  types: {node: [a, b, c]}
  state: {"up[node]": true, "up[a]": false, "heat[node]": 9}
  derived:
    quorum: count(up[n] for n in node) >= 3
    cool: {parameters: {n: node}, value: "heat[n] <= 5"}
    sound: quorum and all(cool[n] for n in node)
  invariants: [sound]
  goals: [{name: down, condition: "not up[b]"}, {name: hot, condition: "heat[c] > 9"}]
  actions:
    - {name: kill, parameters: {n: node}, postcondition: "up[n] = false"}
    - {name: stoke, parameters: {n: node}, postcondition: "heat[n] += 1"}
tests:
  - {name: a bound that has a name may get no worse, expect: {steps: [], goals: {down: UNREACHABLE, hot: UNREACHABLE}}}
---
role:
  name: Drainer
  types: {host: [a, b, c, d]}
  state: {"up[host]": true, "drained[host]": false}
  derived:
    capacity: count(up[h] and not drained[h] for h in host)
  invariants: [capacity >= 3]
  goals: [{name: first, condition: "drained[a]"}, {name: last, condition: "drained[d]"}]
  actions: [{name: drain, parameters: {h: host}, postcondition: "drained[h] = true"}]
tests:
  - name: an unknown host is not counted on
    state: {"up[d]": null}
    expect: {steps: [drain(d)], goals: {first: UNREACHABLE}}
  - name: nor does it switch off a count that may be short
    state: {"up[c]": null, "up[d]": null}
    expect: {steps: [drain(d)], goals: {first: UNREACHABLE}}
  - name: the guard agrees
    call: think
    steps: [drain(a)]
    state: {"up[c]": null, "up[d]": null}
    expect: {rows: [PRECONDITION_STALE]}
