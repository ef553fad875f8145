name: SnowPlough
description: Clears and salts a small town's streets after a snowfall. Costs are minutes.
types:
  junction: [depot, market, church, school, bridge, clinic, station, mill, hilltop, estate]
  street: [depotRoad, highStreet, schoolLane, millRoad, bridgeStreet, clinicWay, stationRoad, churchWalk, hillRoad, ridgeWay, estateDrive, quay, ringRoad, backLane]
state:
  at: {type: junction, initial: depot}
  salt: 8
  hopper: 12
  diesel: 60
  chains: false
  blade: {values: [straight, vee], initial: straight}
  from[street]: {type: junction}
  to[street]: {type: junction}
  from[depotRoad]: depot
  from[highStreet]: market
  from[schoolLane]: church
  from[millRoad]: depot
  from[bridgeStreet]: market
  from[clinicWay]: bridge
  from[stationRoad]: bridge
  from[churchWalk]: market
  from[hillRoad]: school
  from[ridgeWay]: hilltop
  from[estateDrive]: estate
  from[quay]: mill
  from[ringRoad]: station
  from[backLane]: church
  to[depotRoad]: market
  to[highStreet]: school
  to[schoolLane]: school
  to[millRoad]: mill
  to[bridgeStreet]: bridge
  to[clinicWay]: clinic
  to[stationRoad]: station
  to[churchWalk]: church
  to[hillRoad]: hilltop
  to[ridgeWay]: estate
  to[estateDrive]: clinic
  to[quay]: bridge
  to[ringRoad]: clinic
  to[backLane]: depot
  length[street]: 2
  length[highStreet]: 3
  length[millRoad]: 3
  length[stationRoad]: 3
  length[churchWalk]: 1
  length[hillRoad]: 4
  length[ridgeWay]: 3
  length[ringRoad]: 4
  length[backLane]: 4
  steep[street]: false
  steep[hillRoad]: true
  steep[ridgeWay]: true
  # 0 is clear, 1 is snow, and 2 is a drift.
  snow[street]: 0
  icy[street]: false
  parkedCars[street]: false
  saltBarn[junction]: false
  saltBarn[depot]: true
  saltBarn[station]: true
invariants:
  - diesel >= 0
  - salt >= 0
goals:
  - {name: open, condition: "all(snow[s] == 0 for s in street)", priority: HIGH}
  - {name: gritted, condition: "all(not icy[s] for s in street)"}
  - {name: parked, condition: at == depot and not chains, priority: LOW}
actions:
  - name: drive
    parameters: {s: street}
    precondition: (at == from[s] or at == to[s]) and snow[s] <= 1 and (chains or not steep[s])
    postcondition: "at = at == from[s] ? to[s] : from[s]; diesel -= length[s]"
    cost: "length[s] * (1 + snow[s]) + (chains ? 1 : 0)"
  - name: plough
    parameters: {s: street}
    precondition: (at == from[s] or at == to[s]) and snow[s] == 1 and not parkedCars[s] and (chains or not steep[s])
    postcondition: "at = at == from[s] ? to[s] : from[s]; snow[s] = 0; diesel -= 2 * length[s]"
    cost: 'length[s] * (blade == "straight" ? 2 : 3) + 1'
  - name: ploughAndSalt
    parameters: {s: street}
    precondition: (at == from[s] or at == to[s]) and snow[s] == 1 and icy[s] and blade == "straight" and not parkedCars[s] and (chains or not steep[s])
    postcondition: "at = at == from[s] ? to[s] : from[s]; snow[s] = 0; icy[s] = false; salt -= length[s]; diesel -= 2 * length[s]"
    cost: 3 * length[s] + 1
  - name: breakDrift
    parameters: {s: street}
    precondition: (at == from[s] or at == to[s]) and snow[s] == 2 and blade == "vee" and (chains or not steep[s])
    postcondition: "at = at == from[s] ? to[s] : from[s]; snow[s] = 1; diesel -= 3 * length[s]"
    cost: 4 * length[s]
  - name: spreadSalt
    parameters: {s: street}
    precondition: (at == from[s] or at == to[s]) and snow[s] == 0 and icy[s] and (chains or not steep[s])
    postcondition: "at = at == from[s] ? to[s] : from[s]; icy[s] = false; salt -= length[s]; diesel -= length[s]"
    cost: 2 * length[s]
  - name: callTowTruck
    parameters: {s: street}
    precondition: parkedCars[s] and (at == from[s] or at == to[s])
    postcondition: parkedCars[s] = false
    cost: 8
  - {name: loadSalt, precondition: "saltBarn[at] and salt < hopper", postcondition: salt = hopper, cost: 6}
  - {name: refuel, precondition: at == depot and diesel < 80, postcondition: diesel = 80, cost: 5}
  - {name: fitChains, precondition: not chains, postcondition: chains = true, cost: "at == depot ? 3 : 6"}
  - {name: removeChains, precondition: chains, postcondition: chains = false, cost: 2}
  - {name: mountVeeBlade, precondition: at == depot and blade == "straight", postcondition: blade = "vee", cost: 7}
  - {name: mountStraightBlade, precondition: at == depot and blade == "vee", postcondition: blade = "straight", cost: 7}
