name: Operator
state: {healthy: false}
goals:
  - {name: healthy, condition: healthy}
actions:
  - {name: restart, postcondition: healthy = true}
  - {name: rebuild, postcondition: healthy = true, cost: 5}
