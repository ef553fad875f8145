name: Mountaineer
description: A climber stocks camps, acclimatises, tries for the top and comes home. Costs are hours.
types:
  camp: [base, glacier, col, shoulder, summit]
state:
  at: {type: camp, initial: base}
  height[camp]: 0
  height[glacier]: 1
  height[col]: 2
  height[shoulder]: 3
  height[summit]: 4
  steep[camp]: false
  steep[col]: true
  steep[summit]: true
  objective: {type: camp, initial: summit}
  reached: false
  energy: 8
  # The highest camp slept at
  acclimatised: 0
  packLimit: 4
  food: 0
  rope: 0
  tent: 0
  oxygen: 0
  cache[camp]: 0
  pitched[camp]: false
  roped[camp]: false
  cash: 0
  leaveNoTrace: false
invariants:
  - food + rope + 2 * tent + oxygen <= packLimit
  - energy >= 0
  - cash >= 0
goals:
  - {name: safeDown, condition: at == base, priority: CRITICAL}
  - {name: topped, condition: reached}
  - {name: campsCleared, condition: "not leaveNoTrace or all(not pitched[c] and cache[c] == 0 for c in camp)", priority: LOW}
actions:
  - {name: packFood, precondition: at == base, postcondition: food += 1}
  - {name: packRope, precondition: at == base, postcondition: rope += 1}
  - {name: packTent, precondition: at == base, postcondition: tent += 1}
  - {name: buyOxygen, precondition: at == base, postcondition: oxygen += 1; cash -= 300}
  - {name: hirePorter, description: Takes two days' food to the glacier., precondition: at == base, postcondition: "cache[glacier] += 2; cash -= 200"}
  - name: climb
    parameters: {to: camp}
    precondition: height[to] == height[at] + 1 and height[to] <= acclimatised + 1 and (roped[to] or not steep[to])
    postcondition: "at = to; energy -= height[to] + (food + rope + 2 * tent + oxygen > 2 ? 2 : 1)"
    cost: 3 + height[to]
  - name: climbOnOxygen
    parameters: {to: camp}
    precondition: height[to] == height[at] + 1 and height[to] <= acclimatised + 2 and (roped[to] or not steep[to]) and oxygen > 0
    postcondition: at = to; energy -= 2; oxygen -= 1
    cost: 2 + height[to]
  - name: descend
    parameters: {to: camp}
    precondition: height[to] == height[at] - 1
    postcondition: at = to; energy -= 1 if height[at] >= 3
    cost: 2
  - name: fixRope
    parameters: {to: camp}
    precondition: height[to] == height[at] + 1 and steep[to] and not roped[to] and rope > 0
    postcondition: roped[to] = true; rope -= 1; energy -= 2
    cost: 4
  - name: pitchTent
    precondition: tent > 0 and at not in [base, summit] and not pitched[at]
    postcondition: pitched[at] = true; tent -= 1
    cost: 2
  - {name: strikeTent, precondition: "pitched[at]", postcondition: "pitched[at] = false; tent += 1"}
  - {name: stowTent, precondition: at == base and tent > 0, postcondition: tent -= 1}
  - {name: cacheFood, precondition: "food > 0 and pitched[at]", postcondition: "food -= 1; cache[at] += 1"}
  - {name: takeFromCache, precondition: "cache[at] > 0", postcondition: "food += 1; cache[at] -= 1"}
  - name: sleep
    precondition: pitched[at] and food > 0
    postcondition: food -= 1; energy = min(8, energy + 7 - height[at]); acclimatised = max(acclimatised, height[at])
    cost: 8
  - {name: brewUp, precondition: food > 0 and energy < 8, postcondition: "food -= 1; energy = min(8, energy + 2)", cost: 2}
  - {name: restAtBase, precondition: at == base and energy < 8, postcondition: energy = 8, cost: 8}
  - {name: takePhotograph, precondition: at == objective and not reached, postcondition: reached = true}
