name: FuelTanker
description: A road tanker with three compartments supplies forecourts and farms. Costs are in tens of minutes; a load is 4,000 litres.
types:
  site: [terminal, bypass, town, harbour, quarry, moor]
  product: [petrol, diesel, kerosene]
  compartment: [front, middle, rear]
state:
  at: {type: site, initial: terminal}
  road[site, site]: 0
  road[terminal, bypass]: 3
  road[bypass, terminal]: 3
  road[terminal, harbour]: 4
  road[harbour, terminal]: 4
  road[bypass, town]: 2
  road[town, bypass]: 2
  road[town, harbour]: 3
  road[harbour, town]: 3
  road[bypass, quarry]: 5
  road[quarry, bypass]: 5
  road[town, moor]: 6
  road[moor, town]: 6
  road[quarry, moor]: 3
  road[moor, quarry]: 3
  # The most loads that may be driven into a site
  weightLimit[site]: 7
  weightLimit[moor]: 3
  layby[site]: false
  layby[terminal]: true
  layby[bypass]: true
  layby[quarry]: true
  # Only the tanker's own pump can fill a tank above ground.
  aboveGround[site]: false
  aboveGround[quarry]: true
  aboveGround[moor]: true
  capacity[compartment]: 2
  capacity[middle]: 3
  level[compartment]: 0
  grade[compartment]: {type: product, initial: diesel}
  grade[front]: petrol
  due[site, product]: 0
  coupled: false
  vapourHose: false
  ticket: true
  driven: 0
invariants:
  - driven <= 27
goals:
  - {name: delivered, condition: "all(due[s, p] == 0 for s in site for p in product)", priority: HIGH}
  - {name: parkedEmpty, condition: "at == terminal and not coupled and all(level[c] == 0 for c in compartment)"}
actions:
  - name: drive
    parameters: {to: site}
    precondition: road[at, to] > 0 and not coupled and ticket and level[front] + level[middle] + level[rear] <= weightLimit[to]
    postcondition: at = to; driven += road[at, to]
    cost: road[at, to]
  - {name: takeBreak, precondition: "layby[at] and not coupled and driven > 0", postcondition: driven = 0, cost: 5}
  - {name: earthAndCouple, precondition: not coupled, postcondition: coupled = true, cost: "at == terminal ? 2 : 1"}
  - {name: connectVapourHose, precondition: coupled and not vapourHose, postcondition: vapourHose = true}
  - {name: uncouple, precondition: coupled, postcondition: coupled = false; vapourHose = false}
  - name: flushFor
    parameters: {c: compartment, p: product}
    precondition: at == terminal and coupled and level[c] == 0 and grade[c] != p
    postcondition: grade[c] = p
    cost: "grade[c] == petrol ? 4 : 2"
  - name: loadOne
    parameters: {c: compartment}
    precondition: at == terminal and coupled and level[c] < capacity[c] and (vapourHose or grade[c] != petrol)
    postcondition: level[c] += 1; ticket = false
  - name: loadFull
    parameters: {c: compartment}
    precondition: at == terminal and coupled and level[c] == 0 and (vapourHose or grade[c] != petrol)
    postcondition: level[c] = capacity[c]; ticket = false
    cost: 2
  - {name: collectTicket, precondition: at == terminal and not coupled and not ticket, postcondition: ticket = true}
  - name: dropByGravity
    description: Empties the whole compartment.
    parameters: {c: compartment}
    precondition: >-
      coupled and not aboveGround[at] and level[c] > 0 and due[at, grade[c]] >= level[c]
      and (vapourHose or grade[c] != petrol)
    postcondition: due[at, grade[c]] -= level[c]; level[c] = 0
    cost: 2
  - name: pumpOne
    parameters: {c: compartment}
    precondition: coupled and level[c] > 0 and due[at, grade[c]] > 0 and (vapourHose or grade[c] != petrol)
    postcondition: due[at, grade[c]] -= 1; level[c] -= 1
    cost: 2
