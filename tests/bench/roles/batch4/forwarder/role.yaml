name: Forwarder
description: A forestry machine thins stands and hauls the logs over soft tracks to the roadside. Costs are minutes.
types:
  spot: [landing, fork, ford, knoll, hollow, ridge, marsh]
  grade: [sawlog, pulp]
state:
  at: {type: spot, initial: landing}
  head: {values: [grapple, harvester], initial: grapple}
  bandTracks: false
  chainSharpness: 3
  spareChains: 1
  brashAboard: false
  bunk[grade]: 0
  stacked[grade]: 0
  contract[grade]: 0
  standing[spot]: 0
  standing[knoll]: 2
  standing[hollow]: 2
  standing[ridge]: 3
  standing[marsh]: 3
  yield[spot, grade]: 0
  yield[knoll, sawlog]: 1
  yield[knoll, pulp]: 1
  yield[hollow, pulp]: 3
  yield[ridge, sawlog]: 3
  yield[marsh, sawlog]: 2
  yield[marsh, pulp]: 2
  pile[spot, grade]: 0
  brash[spot]: 0
  track[spot, spot]: 0
  track[landing, fork]: 4
  track[fork, landing]: 4
  track[fork, knoll]: 5
  track[knoll, fork]: 5
  track[fork, ford]: 3
  track[ford, fork]: 3
  track[ford, hollow]: 4
  track[hollow, ford]: 4
  track[ford, marsh]: 6
  track[marsh, ford]: 6
  track[knoll, ridge]: 8
  track[ridge, knoll]: 8
  track[hollow, ridge]: 7
  track[ridge, hollow]: 7
  track[hollow, marsh]: 4
  track[marsh, hollow]: 4
  soft[spot]: false
  soft[ford]: true
  soft[marsh]: true
  ruts[spot]: 0
invariants:
  - bunk[sawlog] + bunk[pulp] <= 6
  - all(ruts[s] <= 3 for s in spot)
goals:
  - {name: contractMet, condition: "all(stacked[g] >= contract[g] for g in grade)", priority: HIGH}
  - {name: groundRestored, condition: "all(ruts[s] <= 1 for s in spot)"}
  - {name: parked, condition: at == landing, priority: LOW}
actions:
  - name: drive
    description: A laden machine ruts soft ground, and less so on band tracks.
    parameters: {to: spot}
    precondition: track[at, to] > 0
    postcondition: "at = to; ruts[to] += (bandTracks ? 1 : 2) if soft[to] and bunk[sawlog] + bunk[pulp] > 0"
    cost: "track[at, to] + (bunk[sawlog] + bunk[pulp] > 3 ? 2 : 0)"
  - {name: fitHarvesterHead, precondition: head == "grapple", postcondition: head = "harvester", cost: "at == landing ? 4 : 8"}
  - {name: fitGrapple, precondition: head == "harvester", postcondition: head = "grapple", cost: "at == landing ? 4 : 8"}
  - {name: fitBandTracks, precondition: at == landing and not bandTracks, postcondition: bandTracks = true, cost: 14}
  - name: fell
    precondition: head == "harvester" and standing[at] > 0 and chainSharpness > 0
    postcondition: standing[at] -= 1; pile[at, g] += yield[at, g] for g in grade; brash[at] += 1; chainSharpness -= 1
    cost: 10 - chainSharpness
  - {name: swapChain, precondition: spareChains > 0 and chainSharpness < 4, postcondition: spareChains -= 1; chainSharpness = 4, cost: 2}
  - {name: fileChain, precondition: chainSharpness < 4, postcondition: "chainSharpness = min(4, chainSharpness + 2)", cost: 7}
  - name: load
    parameters: {g: grade}
    precondition: head == "grapple" and pile[at, g] > 0 and not brashAboard
    postcondition: bunk[g] += min(3, pile[at, g]); pile[at, g] -= min(3, pile[at, g])
    cost: 3
  - name: unload
    description: A mixed load has to be sorted.
    parameters: {g: grade}
    precondition: at == landing and head == "grapple" and bunk[g] > 0
    postcondition: stacked[g] += bunk[g]; bunk[g] = 0
    cost: "bunk[sawlog] > 0 and bunk[pulp] > 0 ? 7 : 4"
  - name: loadBrash
    precondition: head == "grapple" and brash[at] > 0 and not brashAboard
    postcondition: brash[at] -= 1; brashAboard = true
    cost: 2
  - {name: layBrashMat, precondition: "brashAboard and soft[at]", postcondition: "brashAboard = false; soft[at] = false", cost: 6}
  - {name: levelRuts, precondition: 'head == "grapple" and ruts[at] > 0', postcondition: "ruts[at] -= 1", cost: 7}
