name: Walker
state: {wolf: false, there: false, health: 10, fed: true}
goals:
  - {name: safe, condition: not wolf, priority: CRITICAL}
  - {name: alive, condition: health > 2, priority: CRITICAL}
  - {name: there, condition: there}
  - {name: fed, condition: fed, priority: HIGH}
actions:
  - {name: walk, postcondition: "there = true, health -= 1", interruptible: true, timeout: 1m, backoff: 1m}
  - {name: hide, postcondition: wolf = false}
