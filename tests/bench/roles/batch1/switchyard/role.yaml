name: GridOperator
description: Takes substations out for maintenance and brings them back, while the feeders stay supplied. Costs are minutes, and loads are in MW.
types:
  substation: [north, east, south, west]
  feeder: [hospital, mall, docks, suburb, campus, foundry, oldTown, airport]
state:
  status[substation]: {values: [live, isolated, earthed], initial: live}
  rating[substation]: 20
  rating[east]: 18
  rating[west]: 16
  load[substation]: 0
  load[north]: 13
  load[east]: 11
  load[south]: 14
  load[west]: 9
  fansOn[substation]: false
  serviceDue[substation]: false
  relayDue[substation]: false
  source[feeder]: {type: substation}
  source[hospital]: north
  source[mall]: north
  source[docks]: east
  source[suburb]: east
  source[campus]: south
  source[foundry]: south
  source[oldTown]: west
  source[airport]: west
  normal[feeder]: {type: substation}
  normal[hospital]: north
  normal[mall]: north
  normal[docks]: east
  normal[suburb]: east
  normal[campus]: south
  normal[foundry]: south
  normal[oldTown]: west
  normal[airport]: west
  demand[feeder]: 0
  demand[hospital]: 6
  demand[mall]: 7
  demand[docks]: 7
  demand[suburb]: 4
  demand[campus]: 5
  demand[foundry]: 9
  demand[oldTown]: 3
  demand[airport]: 6
  supply[feeder]: {values: [grid, generator, "off"], initial: grid}
  interruptible[feeder]: false
  interruptible[foundry]: true
  tie[feeder, substation]: false
  tie[hospital, north]: true
  tie[hospital, west]: true
  tie[hospital, east]: true
  tie[mall, north]: true
  tie[mall, east]: true
  tie[docks, east]: true
  tie[docks, south]: true
  tie[suburb, east]: true
  tie[suburb, north]: true
  tie[campus, south]: true
  tie[campus, west]: true
  tie[campus, east]: true
  tie[foundry, south]: true
  tie[foundry, east]: true
  tie[oldTown, west]: true
  tie[oldTown, north]: true
  tie[airport, west]: true
  tie[airport, south]: true
  remote[feeder]: true
  remote[suburb]: false
  remote[oldTown]: false
  remote[docks]: false
  generators: 1
  earthingSets: 1
  oilDrums: 1
invariants:
  - "all(load[s] <= rating[s] + (fansOn[s] ? 3 : 0) for s in substation)"
goals:
  - {name: maintained, condition: "all(not serviceDue[s] and not relayDue[s] for s in substation)", priority: HIGH}
  - {name: supplied, condition: 'all(supply[f] == "grid" for f in feeder)', priority: CRITICAL}
  - name: normalRunning
    condition: all(source[f] == normal[f] for f in feeder) and all(status[s] == "live" and not fansOn[s] for s in substation)
actions:
  - name: transfer
    parameters: {f: feeder, to: substation}
    precondition: supply[f] == "grid" and tie[f, to] and source[f] != to and status[to] == "live"
    postcondition: load[source[f]] -= demand[f]; load[to] += demand[f]; source[f] = to
    cost: "remote[f] ? 5 : 20"
  - name: shed
    parameters: {f: feeder}
    precondition: supply[f] == "grid" and interruptible[f]
    postcondition: supply[f] = "off"; load[source[f]] -= demand[f]
    cost: 45
  - name: connectGenerator
    parameters: {f: feeder}
    precondition: supply[f] == "grid" and generators > 0 and demand[f] <= 6
    postcondition: supply[f] = "generator"; generators -= 1; load[source[f]] -= demand[f]
    cost: 30
  - name: restore
    parameters: {f: feeder}
    precondition: supply[f] != "grid" and status[source[f]] == "live"
    postcondition: supply[f] = "grid"; load[source[f]] += demand[f]; generators += 1 if supply[f] == "generator"
    cost: 10
  - name: startFans
    parameters: {s: substation}
    precondition: status[s] == "live" and not fansOn[s]
    postcondition: fansOn[s] = true
    cost: 8
  - name: stopFans
    parameters: {s: substation}
    precondition: fansOn[s]
    postcondition: fansOn[s] = false
    cost: 2
  - name: isolate
    parameters: {s: substation}
    precondition: status[s] == "live" and load[s] == 0 and not fansOn[s]
    postcondition: status[s] = "isolated"
    cost: 10
  - name: applyEarths
    parameters: {s: substation}
    precondition: status[s] == "isolated" and earthingSets > 0
    postcondition: status[s] = "earthed"; earthingSets -= 1
    cost: 15
  - name: serviceTransformer
    parameters: {s: substation}
    precondition: status[s] == "earthed" and serviceDue[s] and oilDrums > 0
    postcondition: serviceDue[s] = false; oilDrums -= 1
    cost: 60
  - name: testRelays
    parameters: {s: substation}
    precondition: status[s] != "live" and relayDue[s]
    postcondition: relayDue[s] = false
    cost: 20
  - name: removeEarths
    parameters: {s: substation}
    precondition: status[s] == "earthed"
    postcondition: status[s] = "isolated"; earthingSets += 1
    cost: 10
  - name: energise
    parameters: {s: substation}
    precondition: status[s] == "isolated"
    postcondition: status[s] = "live"
    cost: 10
  - {name: collectOil, precondition: oilDrums == 0, postcondition: oilDrums = 2, cost: 25}
