name: StationEngineer
description: Brings a space station's systems back after a fault, within its power and cooling. Costs are minutes.
types:
  unit: [coolantPump, scrubber, electrolyser, waterPlant, radio, printer, robotArm, freezer]
  array: [port, starboard, zenith]
  spare: [fuse, seal, card]
state:
  generation: 8
  draw: 7
  heat: 0
  running[unit]: false
  running[coolantPump]: true
  running[scrubber]: true
  running[radio]: true
  kilowatts[unit]: 2
  kilowatts[scrubber]: 3
  kilowatts[electrolyser]: 4
  kilowatts[waterPlant]: 3
  kilowatts[printer]: 3
  kilowatts[robotArm]: 4
  failed[unit]: false
  panelOpen[unit]: false
  takes[unit]: {type: spare, initial: fuse}
  takes[coolantPump]: seal
  takes[waterPlant]: seal
  takes[scrubber]: seal
  takes[radio]: card
  takes[robotArm]: card
  takes[electrolyser]: card
  essential[unit]: false
  essential[coolantPump]: true
  essential[scrubber]: true
  essential[radio]: true
  essential[freezer]: true
  firmware: false
  spares[spare]: 0
  spares[fuse]: 1
  filament: 2
  scrap: 0
  jammed[array]: false
  jammed[zenith]: true
  water: 2
  oxygen: 3
  oxygenReserve: 3
  suited: false
  outside: false
invariants:
  - draw <= generation
  - heat <= 6
  - oxygen >= 1
goals:
  - {name: lifeSupport, condition: "all(running[u] for u in unit if essential[u])", priority: CRITICAL}
  - {name: reserves, condition: oxygen >= oxygenReserve and heat <= 2, priority: HIGH}
  - name: shipshape
    condition: all(not failed[u] and not panelOpen[u] for u in unit) and all(not jammed[a] for a in array) and not suited
actions:
  - name: start
    parameters: {u: unit}
    precondition: not outside and not running[u] and not failed[u] and not panelOpen[u]
    postcondition: running[u] = true; draw += kilowatts[u]
    cost: 2 * kilowatts[u]
  - name: stop
    parameters: {u: unit}
    precondition: not outside and running[u]
    postcondition: running[u] = false; draw -= kilowatts[u]
    cost: "essential[u] ? 6 : 2"
  - name: openPanel
    parameters: {u: unit}
    precondition: not suited and failed[u] and not panelOpen[u]
    postcondition: panelOpen[u] = true
    cost: 4
  - name: repair
    parameters: {u: unit}
    precondition: not suited and failed[u] and panelOpen[u] and spares[takes[u]] > 0 and (takes[u] != card or firmware)
    postcondition: failed[u] = false; spares[takes[u]] -= 1; scrap += 1
    cost: "running[radio] ? 10 : 18"
  - name: closePanel
    parameters: {u: unit}
    precondition: not suited and panelOpen[u]
    postcondition: panelOpen[u] = false
    cost: 2
  - name: cannibalise
    parameters: {u: unit}
    precondition: not suited and not failed[u] and not running[u]
    postcondition: failed[u] = true; panelOpen[u] = true; spares[takes[u]] += 1
    cost: 10
  - name: print
    parameters: {s: spare}
    precondition: not suited and running[printer] and filament > 0
    postcondition: spares[s] += 1; filament -= 1; heat += 2
    cost: "s == card ? 20 : 12"
  - {name: recycleScrap, precondition: "not suited and running[printer] and scrap > 0", postcondition: scrap -= 1; filament += 1; heat += 1, cost: 8}
  - {name: loadFirmware, precondition: not outside and not firmware, postcondition: firmware = true, cost: "running[radio] ? 4 : 30"}
  - {name: dumpHeat, precondition: "running[coolantPump] and heat > 0", postcondition: "heat = max(0, heat - 4)", cost: 6}
  - {name: boilOffWater, precondition: not outside and water > 0 and heat > 0, postcondition: "water -= 1; heat = max(0, heat - 3)", cost: 4}
  - {name: reclaimWater, precondition: "not outside and running[waterPlant] and water < 6", postcondition: water += 2; heat += 1, cost: 8}
  - {name: makeOxygen, precondition: "not outside and running[electrolyser] and water > 0", postcondition: water -= 1; oxygen += 2; heat += 2, cost: 8}
  - {name: donSuit, precondition: not suited, postcondition: suited = true; oxygen -= 1, cost: 16}
  - {name: doffSuit, precondition: suited and not outside, postcondition: suited = false, cost: 6}
  - {name: egress, precondition: "suited and not outside and running[radio]", postcondition: outside = true; oxygen -= 1, cost: 8}
  - {name: ingress, precondition: outside, postcondition: outside = false, cost: 6}
  - name: freeArrayByHand
    parameters: {a: array}
    precondition: outside and jammed[a]
    postcondition: jammed[a] = false; generation += 4; oxygen -= 1
    cost: 14
  - name: freeArrayByArm
    parameters: {a: array}
    precondition: not outside and jammed[a] and running[robotArm] and a != port
    postcondition: jammed[a] = false; generation += 4; heat += 3
    cost: 24
