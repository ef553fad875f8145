# Objects that come and go, and bodies that are told to stop.
role:
  name: Post
  types: {parcel: []}
  state: {"done[parcel]": false, "addressed[parcel]": true, fire: false}
  goals:
    - {name: safe, condition: not fire, priority: CRITICAL}
    - {name: done, condition: "all(done[p] for p in parcel)"}
  actions:
    - name: deliver
      parameters: {p: parcel}
      precondition: addressed[p]
      postcondition: done[p] = true
      interruptible: true
    - {name: douse, postcondition: fire = false}
tests:
  - name: a parcel that is called off during a run is left out
    call: think
    objects: {parcel: [p1, p2, p3]}
    bodies: {deliver: {takes: 1m}}
    later: [{after: 30s, remove_objects: [p2]}]
    expect: {steps: [deliver(p1), deliver(p3)], rows: [EXECUTED, EXECUTED], success: true}
  - name: removing a bad parcel frees the others
    call: serve
    objects: {parcel: [p1, p2]}
    state: {"addressed[p1]": false}
    later: [{after: 1h, remove_objects: p1}]
    expect: {steps: [deliver(p2)], status: DONE, elapsed: 1h}
  - name: a name that comes back is a new parcel, with a new count of misses
    call: serve
    objects: {parcel: [p1]}
    bodies: {deliver(p1): [{fail: nobody home}]}
    later:
      - {after: 2h, objects: {parcel: [p1, p2]}, set: {"done[p2]": true}}
      - {after: 1h, remove_objects: [p1]}
    expect: {rows: [ACTION_FAILED, EXECUTED], status: DONE, elapsed: 2h}
  - name: a stopped step is no miss, however often it happens
    call: serve
    objects: {parcel: [p1]}
    bodies: {deliver: {takes: 10s}}
    later: [{after: 2s, set: {fire: true}}, {after: 5s, set: {fire: true}}]
    expect: {rows: [STOPPED, EXECUTED, STOPPED, EXECUTED, EXECUTED], status: DONE, elapsed: 15s}
  - name: a Think that may not replan ends when its body has stopped
    call: think
    objects: {parcel: [p1]}
    bodies: {deliver: {takes: 10s}}
    later: [{after: 2s, set: {fire: true}}]
    expect: {rows: [STOPPED], failure: GOAL_BROKEN, elapsed: 2s, state: {"done[p1]": false}}
---
role:
  name: Courier
  types: {parcel: []}
  state: {"done[parcel]": false, "urgent[parcel]": false}
  goals:
    - {name: rush, each: {p: parcel}, when: "urgent[p]", condition: "done[p]", priority: CRITICAL}
    - {name: ship, each: {p: parcel}, condition: "done[p]"}
  actions:
    - {name: deliver, parameters: {p: parcel}, postcondition: "done[p] = true", interruptible: true}
tests:
  - name: an urgent parcel that arrives stops a delivery, and one that goes takes its goals along
    call: serve
    objects: {parcel: [p1, p2]}
    bodies: {deliver: {takes: 10s}}
    later:
      - {after: 2s, objects: {parcel: [p3]}, set: {"urgent[p3]": true}}
      - {after: 5s, remove_objects: [p2]}
    expect:
      rows: [STOPPED, EXECUTED, EXECUTED]
      steps: [deliver(p3), deliver(p1)]
      status: DONE
      elapsed: 22s
  - name: a body is not stopped for the goal that it is about to reach
    call: serve
    objects: {parcel: [p1, p2]}
    bodies: {deliver: {takes: 10s}}
    later: [{after: 2s, set: {"urgent[p1]": true}}]
    expect: {rows: [EXECUTED, EXECUTED], status: DONE, elapsed: 20s}
