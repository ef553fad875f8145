name: Housekeeper
description: Turns over the rooms of a small hotel with a trolley. Costs are minutes.
types:
  room: [r101, r102, r103, r201, r202, r301, r302, suite]
state:
  level: 0
  trolleyLevel: 0
  cleanSets: 0
  dirtySets: 0
  toiletries: 2
  # Clean sets in the linen room, and used ones waiting in the laundry.
  linenRoom: 8
  hamper: 0
  vacuumBag: 0
  storey[room]: 1
  storey[r201]: 2
  storey[r202]: 2
  storey[r301]: 3
  storey[r302]: 3
  storey[suite]: 4
  beds[room]: 1
  beds[r102]: 2
  beds[r201]: 2
  beds[r302]: 2
  beds[suite]: 3
  bed[room]: {values: [used, stripped, made], initial: made}
  bathroomDirty[room]: false
  carpetDirty[room]: false
  released[room]: true
invariants:
  - cleanSets + dirtySets <= 6
  - cleanSets >= 0
goals:
  - {name: roomsReady, condition: "all(released[r] for r in room)", priority: HIGH}
  - {name: trolleyPutAway, condition: trolleyLevel == 0 and dirtySets == 0, priority: LOW}
actions:
  - {name: liftUp, precondition: level == trolleyLevel and level < 4, postcondition: level += 1; trolleyLevel += 1, cost: 3}
  - {name: liftDown, precondition: level == trolleyLevel and level > 0, postcondition: level -= 1; trolleyLevel -= 1, cost: 3}
  - {name: serviceLiftToBasement, precondition: level == trolleyLevel and level > 1, postcondition: level = 0; trolleyLevel = 0, cost: 5}
  - {name: stairsUp, precondition: level < 4, postcondition: level += 1}
  - {name: stairsDown, precondition: level > 0, postcondition: level -= 1}
  - name: stripBeds
    parameters: {r: room}
    precondition: level == storey[r] and trolleyLevel == level and bed[r] == "used"
    postcondition: bed[r] = "stripped"; dirtySets += beds[r]
    cost: 2 * beds[r]
  - name: makeBeds
    parameters: {r: room}
    precondition: level == storey[r] and abs(trolleyLevel - level) <= 1 and bed[r] == "stripped"
    postcondition: bed[r] = "made"; cleanSets -= beds[r]
    cost: "(trolleyLevel == level ? 4 : 6) * beds[r]"
  - name: cleanBathroom
    parameters: {r: room}
    precondition: level == storey[r] and bathroomDirty[r] and toiletries > 0
    postcondition: bathroomDirty[r] = false; toiletries -= 1
    cost: "trolleyLevel == level ? 8 : 11"
  - name: vacuum
    parameters: {r: room}
    precondition: level == storey[r] and carpetDirty[r] and bed[r] == "made" and vacuumBag < 4
    postcondition: carpetDirty[r] = false; vacuumBag += 1
    cost: 4 + vacuumBag
  - name: release
    parameters: {r: room}
    precondition: level == storey[r] and not released[r] and bed[r] == "made" and not bathroomDirty[r] and not carpetDirty[r]
    postcondition: released[r] = true
  - {name: useChute, precondition: level == trolleyLevel and level == 2 and dirtySets > 0, postcondition: hamper += dirtySets; dirtySets = 0, cost: 2}
  - {name: unloadLaundry, precondition: level == 0 and trolleyLevel == 0 and dirtySets > 0, postcondition: hamper += dirtySets; dirtySets = 0}
  - {name: loadLinen, precondition: level == 0 and trolleyLevel == 0 and linenRoom >= 2, postcondition: linenRoom -= 2; cleanSets += 2}
  - name: runWash
    precondition: level == 0 and hamper > 0
    postcondition: linenRoom += min(hamper, 6); hamper = max(0, hamper - 6)
    cost: 20
  - {name: restockToiletries, precondition: (level == 0 or level == 3) and toiletries < 4, postcondition: toiletries = 4, cost: 2}
  - {name: emptyVacuum, precondition: vacuumBag > 0, postcondition: vacuumBag = 0, cost: "level == 0 ? 1 : 4"}
