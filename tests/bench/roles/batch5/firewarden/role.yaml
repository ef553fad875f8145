name: FireWarden
description: A warden on a quad bike puts out spot fires after a dry storm. Costs are minutes.
types:
  fire: [snag, gorse, campsite, ridge, logPile, heath]
state:
  # The map is 10 squares by 8, with the shed at 0, 0.
  x: 0
  y: 0
  # A stream runs up column 5, with a bridge in row 1 and a ford in row 6.
  fordOpen: true
  treeOnBridge: false
  water: 2
  tank: 4
  foam: 0
  stamina: 6
  hasPump: false
  hasSaw: false
  hasRake: false
  hiker: {values: [safe, lost, aboard], initial: safe}
  hikerX: 8
  hikerY: 7
  reported: false
  fireX[fire]: 0
  fireX[snag]: 2
  fireX[gorse]: 3
  fireX[campsite]: 7
  fireX[ridge]: 1
  fireX[logPile]: 9
  fireX[heath]: 8
  fireY[fire]: 0
  fireY[snag]: 2
  fireY[gorse]: 5
  fireY[campsite]: 2
  fireY[ridge]: 7
  fireY[logPile]: 3
  fireY[heath]: 5
  flames[fire]: 0
  embers[fire]: false
invariants:
  - x >= 0 and x <= 9 and y >= 0 and y <= 7
  - x != 5 or (y == 1 and not treeOnBridge) or (y == 6 and fordOpen)
  - all(flames[f] == 0 or x != fireX[f] or y != fireY[f] for f in fire)
goals:
  - {name: hikerSafe, condition: hiker == "safe", priority: CRITICAL}
  - {name: firesOut, condition: "all(flames[f] == 0 and not embers[f] for f in fire)", priority: HIGH}
  - {name: allClearGiven, condition: reported}
actions:
  - {name: north, description: Uphill., postcondition: y += 1, cost: "water > 2 ? 3 : 2"}
  - {name: south, postcondition: y -= 1, cost: 2}
  - {name: east, postcondition: x += 1, cost: 2}
  - {name: west, postcondition: x -= 1, cost: 2}
  - {name: takePump, precondition: x == 0 and y == 0 and not hasPump, postcondition: hasPump = true, cost: 4}
  - {name: takeSaw, precondition: x == 0 and y == 0 and not hasSaw, postcondition: hasSaw = true, cost: 2}
  - {name: takeRake, precondition: x == 0 and y == 0 and not hasRake, postcondition: hasRake = true}
  - {name: takeFoam, precondition: x == 0 and y == 0 and foam < 2, postcondition: foam += 1, cost: 3}
  - {name: fillAtShed, precondition: x == 0 and y == 0 and water < tank, postcondition: water = tank, cost: 3}
  - {name: bailFromStream, precondition: abs(x - 5) <= 1 and water < tank, postcondition: water += 1, cost: 3}
  - {name: pumpFromStream, precondition: abs(x - 5) <= 1 and hasPump and water < tank, postcondition: water = tank, cost: 3}
  - name: clearBridge
    precondition: treeOnBridge and hasSaw and abs(x - 5) == 1 and y == 1 and stamina >= 3
    postcondition: treeOnBridge = false; stamina -= 3
    cost: 8
  - name: spray
    parameters: {f: fire}
    precondition: flames[f] > 0 and water >= 1 and abs(x - fireX[f]) + abs(y - fireY[f]) == 1
    postcondition: flames[f] -= 1; water -= 1; embers[f] = true
    cost: 2
  - name: sprayFoam
    parameters: {f: fire}
    precondition: flames[f] > 0 and water >= 1 and foam >= 1 and abs(x - fireX[f]) + abs(y - fireY[f]) == 1
    postcondition: flames[f] = max(0, flames[f] - 3); water -= 1; foam -= 1; embers[f] = true
    cost: 2
  - name: drownEmbers
    parameters: {f: fire}
    precondition: embers[f] and x == fireX[f] and y == fireY[f] and water >= 1
    postcondition: embers[f] = false; water -= 1
    cost: 2
  - name: rakeOut
    parameters: {f: fire}
    precondition: embers[f] and x == fireX[f] and y == fireY[f] and hasRake and stamina >= 3
    postcondition: embers[f] = false; stamina -= 3
    cost: 4
  - {name: rest, precondition: stamina < 6, postcondition: "stamina = min(6, stamina + 4)", cost: 5}
  - {name: pickUpHiker, precondition: hiker == "lost" and x == hikerX and y == hikerY, postcondition: hiker = "aboard", cost: 2}
  - {name: dropHiker, description: The road runs along row 0., precondition: hiker == "aboard" and y == 0, postcondition: hiker = "safe"}
  - name: radioAllClear
    description: There is a signal only at the shed and on the high ground.
    precondition: (y >= 6 or (x == 0 and y == 0)) and all(flames[f] == 0 and not embers[f] for f in fire)
    postcondition: reported = true
