name: BikeVan
description: The night van of a bike-share scheme evens out the docks and collects broken bikes. Costs are minutes.
types:
  stop: [workshop, terminus, park, college, harbour, museum, stadium, hill]
state:
  at: {type: stop, initial: workshop}
  aboard: 0
  brokenAboard: 0
  rack: 6
  trailer: false
  spares: 3
  batteries: 0
  innerTubes: 1
  rampDown: false
  bikes[stop]: 4
  bikes[workshop]: 0
  wanted[stop]: 4
  wanted[workshop]: 0
  broken[stop]: 0
  flatBatteries[stop]: 0
  narrow[stop]: false
  narrow[museum]: true
  narrow[hill]: true
  minutes[stop, stop]: 0
  minutes[workshop, terminus]: 4
  minutes[terminus, workshop]: 4
  minutes[workshop, harbour]: 5
  minutes[harbour, workshop]: 5
  minutes[terminus, park]: 3
  minutes[park, terminus]: 3
  minutes[terminus, museum]: 3
  minutes[museum, terminus]: 3
  minutes[terminus, harbour]: 6
  minutes[harbour, terminus]: 6
  minutes[park, college]: 4
  minutes[college, park]: 4
  minutes[park, museum]: 4
  minutes[museum, park]: 4
  minutes[college, hill]: 5
  minutes[hill, college]: 5
  minutes[college, stadium]: 7
  minutes[stadium, college]: 7
  minutes[museum, hill]: 6
  minutes[hill, museum]: 6
  minutes[museum, stadium]: 5
  minutes[stadium, museum]: 5
  minutes[harbour, stadium]: 4
  minutes[stadium, harbour]: 4
  minutes[harbour, museum]: 5
  minutes[museum, harbour]: 5
invariants:
  - "aboard + brokenAboard <= rack + (trailer ? 6 : 0)"
goals:
  - name: balanced
    condition: all(bikes[s] >= wanted[s] and bikes[s] <= wanted[s] + 1 for s in stop)
    priority: HIGH
  - name: rideable
    condition: all(broken[s] == 0 and flatBatteries[s] == 0 for s in stop) and brokenAboard == 0
  - {name: signedOff, condition: at == workshop and aboard == 0 and not trailer, priority: LOW}
actions:
  - name: drive
    parameters: {to: stop}
    precondition: minutes[at, to] > 0 and not rampDown and not (trailer and narrow[to])
    postcondition: at = to
    cost: "minutes[at, to] + (trailer ? 1 : 0)"
  - {name: lowerRamp, precondition: not rampDown, postcondition: rampDown = true}
  - {name: raiseRamp, precondition: rampDown, postcondition: rampDown = false}
  - {name: loadBike, precondition: "bikes[at] > 0", postcondition: "bikes[at] -= 1; aboard += 1", cost: 2}
  - {name: dockBike, precondition: aboard > 0 and at != workshop, postcondition: "bikes[at] += 1; aboard -= 1", cost: 2}
  - {name: rollOnPair, precondition: "rampDown and bikes[at] >= 2", postcondition: "bikes[at] -= 2; aboard += 2", cost: 2}
  - {name: rollOffPair, precondition: rampDown and aboard >= 2 and at != workshop, postcondition: "bikes[at] += 2; aboard -= 2", cost: 2}
  - {name: loadBroken, precondition: "broken[at] > 0", postcondition: "broken[at] -= 1; brokenAboard += 1", cost: "rampDown ? 1 : 3"}
  - {name: fixOnTheSpot, precondition: "broken[at] > 0 and innerTubes > 0", postcondition: "broken[at] -= 1; bikes[at] += 1; innerTubes -= 1", cost: 6}
  - {name: swapBattery, precondition: "flatBatteries[at] > 0 and batteries > 0", postcondition: "flatBatteries[at] -= 1; batteries -= 1"}
  - {name: restock, precondition: at == workshop, postcondition: batteries = 4; innerTubes = 2, cost: 3}
  - {name: handInBroken, precondition: at == workshop and brokenAboard > 0, postcondition: brokenAboard = 0, cost: 1 + brokenAboard}
  - {name: takeSpare, precondition: at == workshop and spares > 0, postcondition: spares -= 1; aboard += 1}
  - {name: storeBikes, precondition: at == workshop and aboard > 0, postcondition: spares += aboard; aboard = 0, cost: 1 + aboard}
  - {name: hitchTrailer, precondition: at == workshop and not trailer, postcondition: trailer = true, cost: 3}
  - {name: unhitchTrailer, precondition: at == workshop and trailer, postcondition: trailer = false, cost: 2}
