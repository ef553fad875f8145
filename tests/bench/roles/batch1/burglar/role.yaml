name: Burglar
description: The thief of a stealth game robs a manor without waking the house. Costs are seconds.
types:
  room: [garden, scullery, cellar, hall, dining, library, landing, study, bedroom, gallery, balcony]
  loot: [silver, wine, atlas, necklace, portrait, deeds, idol]
state:
  at: {type: room, initial: garden}
  suspicion: 0
  picks: 2
  darts: 1
  rope: true
  ropeHung: false
  masterKey: false
  combination: false
  load: 0
  carriedValue: 0
  stashed: 0
  quota: 100
  door[room, room]: false
  door[garden, scullery]: true
  door[scullery, garden]: true
  door[scullery, cellar]: true
  door[cellar, scullery]: true
  door[scullery, dining]: true
  door[dining, scullery]: true
  door[dining, hall]: true
  door[hall, dining]: true
  door[hall, library]: true
  door[library, hall]: true
  door[hall, landing]: true
  door[landing, hall]: true
  door[landing, study]: true
  door[study, landing]: true
  door[landing, bedroom]: true
  door[bedroom, landing]: true
  door[landing, gallery]: true
  door[gallery, landing]: true
  door[gallery, balcony]: true
  door[balcony, gallery]: true
  door[bedroom, balcony]: true
  door[balcony, bedroom]: true
  locked[room]: false
  locked[cellar]: true
  locked[study]: true
  locked[gallery]: true
  guarded[room]: false
  guarded[hall]: true
  guarded[gallery]: true
  lit[room]: false
  lit[hall]: true
  lit[dining]: true
  lit[landing]: true
  lit[gallery]: true
  hidingPlace[room]: false
  hidingPlace[garden]: true
  hidingPlace[cellar]: true
  hidingPlace[library]: true
  kept[loot]: {type: room}
  kept[silver]: dining
  kept[wine]: cellar
  kept[atlas]: library
  kept[necklace]: bedroom
  kept[portrait]: gallery
  kept[deeds]: study
  kept[idol]: gallery
  worth[loot]: 0
  worth[silver]: 40
  worth[wine]: 30
  worth[atlas]: 60
  worth[necklace]: 120
  worth[portrait]: 200
  worth[deeds]: 150
  worth[idol]: 90
  weight[loot]: 1
  weight[silver]: 2
  weight[wine]: 2
  weight[atlas]: 3
  weight[portrait]: 4
  weight[idol]: 3
  inSafe[loot]: false
  inSafe[deeds]: true
  inSafe[necklace]: true
  taken[loot]: false
invariants:
  - suspicion < 10
  - load <= 5
goals:
  - {name: haul, condition: stashed >= quota, priority: HIGH}
  - {name: away, condition: at == garden and suspicion <= 4}
actions:
  - name: walk
    parameters: {to: room}
    precondition: door[at, to] and not locked[to]
    postcondition: "at = to; suspicion += guarded[to] ? (lit[to] ? 7 : 4) : (lit[to] ? 1 : 0)"
    cost: "load > 3 ? 5 : 3"
  - name: sneak
    parameters: {to: room}
    precondition: door[at, to] and not locked[to] and (lit[to] or guarded[to])
    postcondition: "at = to; suspicion += guarded[to] ? (lit[to] ? 4 : 1) : 0"
    cost: "load > 3 ? 10 : 7"
  - name: pickLock
    parameters: {r: room}
    precondition: door[at, r] and locked[r] and picks > 0
    postcondition: locked[r] = false; picks -= 1
    cost: 10
  - name: forceDoor
    parameters: {r: room}
    precondition: door[at, r] and locked[r]
    postcondition: locked[r] = false; suspicion += 6
    cost: 4
  - name: unlock
    parameters: {r: room}
    precondition: door[at, r] and locked[r] and masterKey
    postcondition: locked[r] = false
    cost: 2
  - name: dartGuard
    parameters: {r: room}
    precondition: door[at, r] and not locked[r] and guarded[r] and darts > 0
    postcondition: guarded[r] = false; darts -= 1
    cost: 3
  - name: knockOutGuard
    precondition: guarded[at] and not lit[at]
    postcondition: guarded[at] = false; suspicion += 2
    cost: 6
  - {name: snuffLamps, precondition: "lit[at]", postcondition: "lit[at] = false; suspicion += 1", cost: 3}
  - name: cutTheGas
    precondition: at == cellar and any(lit[r] for r in room)
    postcondition: lit[r] = false for r in room; suspicion += 3
    cost: 6
  - {name: liftMasterKey, precondition: at == hall and not masterKey, postcondition: "masterKey = true; suspicion += guarded[hall] ? 3 : 0", cost: 4}
  - {name: readDiary, precondition: at == library and not combination, postcondition: combination = true, cost: 8}
  - name: dialSafe
    parameters: {l: loot}
    precondition: at == kept[l] and inSafe[l] and combination
    postcondition: inSafe[l] = false
    cost: 3
  - name: crackSafe
    parameters: {l: loot}
    precondition: at == kept[l] and inSafe[l] and picks > 0
    postcondition: inSafe[l] = false; picks -= 1; suspicion += 2
    cost: 20
  - name: take
    parameters: {l: loot}
    precondition: at == kept[l] and not taken[l] and not inSafe[l] and not guarded[at]
    postcondition: taken[l] = true; load += weight[l]; carriedValue += worth[l]
    cost: 1 + weight[l]
  - {name: hide, precondition: "hidingPlace[at] and suspicion > 0", postcondition: "suspicion = max(0, suspicion - 3)", cost: 9}
  - {name: hangRope, precondition: at == balcony and rope, postcondition: rope = false; ropeHung = true, cost: 5}
  - {name: climbDown, precondition: at == balcony and ropeHung and load <= 3, postcondition: at = garden, cost: 5}
  - {name: climbUp, precondition: at == garden and ropeHung and load == 0, postcondition: at = balcony, cost: 9}
  - {name: lowerSack, precondition: at == balcony and ropeHung and load > 0, postcondition: stashed += carriedValue; carriedValue = 0; load = 0; suspicion += 1, cost: 8}
  - {name: stash, precondition: at == garden and load > 0, postcondition: stashed += carriedValue; carriedValue = 0; load = 0, cost: 2}
