name: Kiln
state: {heat: 0, lit: false, fired: false}
invariants: [heat <= 10]
goals: [{name: fired, condition: fired}]
actions:
  - {name: light, postcondition: lit = true, within: 1m}
  - {name: fire, precondition: lit, postcondition: "heat = 5, fired = true"}
