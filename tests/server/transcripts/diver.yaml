# `dive` has no precondition, but assigns what the invariant reads.
name: Diver
state: {air: 1}
invariants: [air > 0]
actions:
  - {name: dive, postcondition: air -= 1}
