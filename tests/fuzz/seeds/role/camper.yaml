name: Camper
types: {crop: [beans, maize]}
state:
  hunger: 70
  cold: 90
  wood: 0
  wolf: false
  hidden: false
  watered[crop]: false
  ripeness[crop]: 10
  ripeness[maize]: 30
goals:
  - {name: safe, when: wolf, condition: hidden, priority: CRITICAL}
  - {name: fed, when: hunger > 50, condition: hunger < 20, utility: hunger}
  - {name: warm, when: cold > 50, condition: cold < 20, utility: cold}
  - {name: tended, each: {c: crop}, condition: "watered[c]", utility: "ripeness[c]"}
actions:
  - {name: hide, postcondition: hidden = true}
  - {name: eat, postcondition: hunger -= 30}
  - {name: chop, postcondition: wood += 1}
  - {name: burn, precondition: wood > 0, postcondition: wood -= 1; cold = 0}
  - {name: water, parameters: {c: crop}, postcondition: "watered[c] = true"}
