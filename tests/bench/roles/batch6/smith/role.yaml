name: Blacksmith
description: A village smith fills the day's orders from bar stock. Costs are minutes.
state:
  horseshoesDue: 0
  nailBagsDue: 0
  hingesDue: 0
  knivesDue: 0
  coins: 6
  coal: 3
  bars: 2
  # How many more heats the fire will give
  fire: 0
  ironsInFire: 2
  hotBars: 0
  hardy: {values: [none, cutter, bick, swage], initial: none}
  hasHeader: false
  apprentice: false
  arm: 8
  rods: 0
  shoeBlanks: 0
  straps: 0
  pins: 0
  softBlades: 0
  hardBlades: 0
  temperedBlades: 0
  handles: 0
invariants:
  - coins >= 0
  - arm >= 0
goals:
  - {name: farrierServed, condition: horseshoesDue == 0, priority: HIGH}
  - {name: carpenterServed, condition: nailBagsDue == 0 and hingesDue == 0}
  - {name: butcherServed, condition: knivesDue == 0}
  - {name: forgeSafe, condition: fire == 0 and hotBars == 0}
actions:
  - {name: buyCoal, precondition: coal < 2, postcondition: coal += 3; coins -= 2, cost: 6}
  - {name: buyBars, precondition: bars < 3, postcondition: bars += 3; coins -= 6, cost: 6}
  - {name: hireApprentice, precondition: not apprentice, postcondition: apprentice = true; coins -= 5, cost: 4}
  - {name: lightFire, precondition: fire == 0 and coal >= 1, postcondition: coal -= 1; fire = 3, cost: 10}
  - {name: stoke, precondition: fire > 0 and fire <= 2 and coal >= 1, postcondition: coal -= 1; fire += 2, cost: 2}
  - {name: rakeOutFire, precondition: fire > 0, postcondition: fire = 0, cost: 2}
  - name: heatBars
    precondition: fire > 0 and bars > 0 and hotBars == 0
    postcondition: fire -= 1; hotBars = min(bars, ironsInFire); bars -= min(bars, ironsInFire)
    cost: "apprentice ? 3 : 6"
  - {name: setBarAside, precondition: hotBars > 0, postcondition: hotBars -= 1; bars += 1}
  - {name: fitCutter, precondition: hardy != "cutter", postcondition: hardy = "cutter", cost: 3}
  - {name: fitBick, precondition: hardy != "bick", postcondition: hardy = "bick", cost: 3}
  - {name: fitSwage, precondition: hardy != "swage", postcondition: hardy = "swage", cost: 3}
  - name: drawRods
    precondition: hotBars > 0 and hardy == "swage"
    postcondition: "hotBars -= 1; rods += 2; arm -= apprentice ? 1 : 2"
    cost: 5
  - name: turnShoes
    precondition: hotBars > 0 and hardy == "bick"
    postcondition: "hotBars -= 1; shoeBlanks += 2; arm -= apprentice ? 1 : 2"
    cost: 6
  - name: rollStrap
    precondition: hotBars > 0 and hardy == "bick"
    postcondition: hotBars -= 1; straps += 1; arm -= 1
    cost: 5
  - name: forgeBlade
    precondition: hotBars > 0
    postcondition: "hotBars -= 1; softBlades += 1; arm -= apprentice ? 2 : 3"
    cost: "apprentice ? 7 : 10"
  - {name: makeNailHeader, precondition: hotBars > 0 and not hasHeader, postcondition: hotBars -= 1; hasHeader = true; arm -= 1, cost: 5}
  - name: makeNails
    precondition: nailBagsDue > 0 and rods > 0 and hardy == "cutter" and fire > 0
    postcondition: nailBagsDue -= 1; rods -= 1; arm -= 1; coins += 2
    cost: "hasHeader ? 4 : 9"
  - {name: cutPins, precondition: rods > 0 and hardy == "cutter", postcondition: rods -= 1; pins += 3, cost: 2}
  - name: punchShoePair
    precondition: horseshoesDue > 0 and shoeBlanks >= 2 and fire > 0
    postcondition: horseshoesDue = max(0, horseshoesDue - 2); shoeBlanks -= 2; arm -= 1; coins += 5
    cost: 4
  - name: assembleHinge
    precondition: hingesDue > 0 and straps > 0 and pins > 0
    postcondition: hingesDue -= 1; straps -= 1; pins -= 1; coins += 5
    cost: 3
  - name: hardenBlades
    precondition: softBlades > 0 and fire >= 2
    postcondition: hardBlades += softBlades; softBlades = 0; fire -= 1
    cost: 6
  - name: temperBlades
    description: Over a low fire.
    precondition: hardBlades > 0 and fire == 1
    postcondition: temperedBlades += hardBlades; hardBlades = 0; fire = 0
    cost: 10
  - {name: carveHandle, precondition: handles < knivesDue, postcondition: "handles += 1; arm = min(8, arm + 1)", cost: 4}
  - name: grindAndHaft
    precondition: knivesDue > 0 and temperedBlades > 0 and handles > 0 and pins > 0
    postcondition: knivesDue -= 1; temperedBlades -= 1; handles -= 1; pins -= 1; coins += 9
    cost: "apprentice ? 5 : 8"
  - {name: sitDown, precondition: arm < 8 and hotBars == 0, postcondition: "arm = min(8, arm + 5)", cost: 6}
