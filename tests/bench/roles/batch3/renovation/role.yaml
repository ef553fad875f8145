name: Renovator
description: A builder refits the rooms of a flat, trade by trade. Costs are half days.
types:
  room: [lounge, bedroom, bathroom, hallway]
  material: [plaster, paint, boards]
  machine: [nothing, stripper, sprayer, dryer]
state:
  walls[room]: {values: [papered, bare, plastered, primed, painted], initial: painted}
  wired[room]: true
  floored[room]: true
  furnished[room]: true
  dusty[room]: false
  # Half days until the walls are dry.
  damp[room]: 0
  area[room]: 1
  area[lounge]: 2
  area[bedroom]: 2
  stock[material]: 0
  price[material]: 0
  price[plaster]: 30
  price[paint]: 60
  price[boards]: 150
  hired: {type: machine, initial: nothing}
  budget: 2500
  rubble: 0
  powerOn: true
  certified: true
invariants:
  - budget >= 0
  - rubble <= 5
  - all(stock[m] >= 0 for m in material)
goals:
  - name: decorated
    condition: all(walls[r] == "painted" and floored[r] for r in room)
    priority: HIGH
  - {name: electricsSafe, condition: "all(wired[r] for r in room) and certified and powerOn", priority: CRITICAL}
  - name: handedOver
    condition: all(furnished[r] and not dusty[r] for r in room) and rubble == 0 and hired == nothing
actions:
  - name: clearRoom
    parameters: {r: room}
    precondition: furnished[r]
    postcondition: furnished[r] = false
    cost: 0.5
  - name: stripWalls
    parameters: {r: room}
    precondition: walls[r] == "papered" and not furnished[r]
    postcondition: walls[r] = "bare"; rubble += area[r]; dusty[r] = true
    cost: "hired == stripper and powerOn ? area[r] : 2 * area[r]"
  - {name: isolatePower, precondition: powerOn, postcondition: powerOn = false, cost: 0.5}
  - {name: restorePower, precondition: not powerOn, postcondition: powerOn = true, cost: 0.5}
  - name: rewire
    parameters: {r: room}
    precondition: not wired[r] and walls[r] == "bare" and not powerOn
    postcondition: wired[r] = true; certified = false; rubble += 1; budget -= 100; dusty[r] = true
    cost: 2
  - {name: inspectWiring, precondition: not certified and powerOn, postcondition: certified = true; budget -= 120}
  - name: skim
    parameters: {r: room}
    precondition: walls[r] == "bare" and wired[r]
    postcondition: walls[r] = "plastered"; stock[plaster] -= area[r]; damp[r] = 4; dusty[r] = true
    cost: 1 + area[r]
  - name: leaveToDry
    precondition: any(damp[r] > 0 for r in room)
    postcondition: "damp[r] = max(0, damp[r] - (hired == dryer and powerOn ? 4 : 2)) for r in room"
    cost: 2
  - name: prime
    parameters: {r: room}
    precondition: walls[r] == "plastered" and damp[r] == 0 and not dusty[r]
    postcondition: walls[r] = "primed"; stock[paint] -= 1; damp[r] = 2
    cost: "hired == sprayer and powerOn ? 0.5 : area[r]"
  - name: topCoat
    parameters: {r: room}
    precondition: walls[r] == "primed" and damp[r] == 0 and not dusty[r] and not furnished[r]
    postcondition: walls[r] = "painted"; stock[paint] -= area[r]
    cost: "hired == sprayer and powerOn and not floored[r] ? 0.5 : 1 + area[r]"
  - name: layFloor
    parameters: {r: room}
    precondition: not floored[r] and not furnished[r] and walls[r] in ["primed", "painted"] and powerOn
    postcondition: floored[r] = true; stock[boards] -= area[r]; rubble += 1; dusty[r] = true
    cost: 1 + area[r]
  - name: sweep
    parameters: {r: room}
    precondition: dusty[r]
    postcondition: dusty[r] = false
    cost: 0.5
  - name: refurnish
    parameters: {r: room}
    precondition: not furnished[r] and walls[r] == "painted" and floored[r] and not dusty[r]
    postcondition: furnished[r] = true
    cost: 0.5
  - name: collect
    parameters: {m: material}
    postcondition: stock[m] += 3; budget -= 3 * price[m]
  - name: hire
    description: The van has room for one machine, so the last one goes back.
    parameters: {m: machine}
    precondition: m != hired and m != nothing
    postcondition: hired = m; budget -= 90
  - {name: returnMachine, precondition: hired != nothing, postcondition: hired = nothing}
  - {name: tipRun, precondition: rubble > 0, postcondition: "rubble = max(0, rubble - 3)"}
  - {name: orderSkip, precondition: rubble > 0, postcondition: rubble = 0; budget -= 200, cost: 0.5}
