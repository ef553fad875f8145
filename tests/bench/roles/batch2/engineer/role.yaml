name: HeatingEngineer
description: A heating engineer's round of appointments, with a van that holds few parts. Costs are minutes, and the clock starts at 8:00.
types:
  site:
    objects: [yard, merchant, cafe]
  customer: {parent: site, objects: [flat, nursery, pub, farmhouse, surgery, cottage, gym, hostel]}
  part: [pump, valve, circuitBoard]
state:
  at: {type: site, initial: yard}
  clock: 0
  shiftEnd: 600
  hadLunch: false
  east[site]: 0
  north[site]: 0
  east[merchant]: 2
  east[cafe]: 3
  east[flat]: 1
  east[nursery]: 4
  east[pub]: 5
  east[farmhouse]: -2
  east[surgery]: 2
  east[cottage]: 6
  east[gym]: 3
  east[hostel]: -1
  north[merchant]: 1
  north[cafe]: 3
  north[flat]: 3
  north[nursery]: 0
  north[pub]: 3
  north[farmhouse]: 4
  north[surgery]: 5
  north[cottage]: 5
  north[gym]: -2
  north[hostel]: 1
  job[customer]: {values: [none, service, fault, diagnosed, repaired, done], initial: none}
  opens[customer]: 0
  closes[customer]: 600
  needs[customer]: {type: part, initial: valve}
  needs[nursery]: pump
  needs[pub]: circuitBoard
  needs[farmhouse]: pump
  needs[gym]: pump
  needs[hostel]: circuitBoard
  van[part]: 0
  van[valve]: 1
  yardStock[part]: 1
  yardStock[circuitBoard]: 0
  powerDrain: false
  certificatesDue: 0
invariants:
  - van[pump] + van[valve] + van[circuitBoard] <= 3
  - clock <= shiftEnd
  - hadLunch or clock <= 330
goals:
  - {name: roundDone, condition: 'all(job[c] in ["none", "done"] for c in customer)', priority: HIGH}
  - {name: paperwork, condition: certificatesDue == 0}
  - {name: backAtYard, condition: at == yard, priority: LOW}
actions:
  - name: drive
    parameters: {to: site}
    precondition: to != at
    postcondition: at = to; clock += 5 * (abs(east[to] - east[at]) + abs(north[to] - north[at]))
    cost: 5 * (abs(east[to] - east[at]) + abs(north[to] - north[at]))
  - name: waitForCustomer
    parameters: {c: customer}
    precondition: at == c and clock < opens[c]
    postcondition: clock = opens[c]
    cost: opens[c] - clock
  - name: serviceBoiler
    parameters: {c: customer}
    precondition: at == c and job[c] == "service" and clock >= opens[c] and clock <= closes[c]
    postcondition: job[c] = "done"; certificatesDue += 1; clock += 25
    cost: 25
  - name: diagnose
    parameters: {c: customer}
    precondition: at == c and job[c] == "fault" and clock >= opens[c] and clock <= closes[c]
    postcondition: job[c] = "diagnosed"; clock += 10
    cost: 10
  - name: replacePart
    parameters: {c: customer}
    precondition: at == c and job[c] == "diagnosed" and van[needs[c]] > 0 and clock >= opens[c] and clock <= closes[c]
    postcondition: "job[c] = \"repaired\"; van[needs[c]] -= 1; clock += needs[c] == pump and not powerDrain ? 35 : 20"
    cost: "needs[c] == pump and not powerDrain ? 35 : 20"
  - name: testAndSignOff
    parameters: {c: customer}
    precondition: at == c and job[c] == "repaired"
    postcondition: job[c] = "done"; certificatesDue += 1; clock += 5
    cost: 5
  - name: takeFromYard
    parameters: {p: part}
    precondition: at == yard and yardStock[p] > 0
    postcondition: yardStock[p] -= 1; van[p] += 1; clock += 5
    cost: 5
  - name: returnToYard
    parameters: {p: part}
    precondition: at == yard and van[p] > 0
    postcondition: yardStock[p] += 1; van[p] -= 1; clock += 5
    cost: 5
  - name: buyPart
    description: There is a queue at the counter until nine.
    parameters: {p: part}
    precondition: at == merchant
    postcondition: "van[p] += 1; clock += clock < 60 ? 15 : 5"
    cost: "clock < 60 ? 15 : 5"
  - {name: hireDrainPump, precondition: at == merchant and not powerDrain, postcondition: powerDrain = true; clock += 20, cost: 20}
  - name: lunch
    precondition: not hadLunch and clock >= 180
    postcondition: "hadLunch = true; clock += at == cafe ? 20 : 30"
    cost: "at == cafe ? 20 : 30"
  - {name: fileByPhone, precondition: certificatesDue > 0, postcondition: certificatesDue -= 1; clock += 5, cost: 5}
  - {name: fileAtDesk, precondition: at == yard and certificatesDue > 0, postcondition: certificatesDue = 0; clock += 15, cost: 15}
