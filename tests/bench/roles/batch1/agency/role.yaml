name: DesignAgency
description: The owner of a small web agency wins work, staffs it and keeps the payroll met. Costs are the owner's hours, and money is in thousands.
types:
  client: [bakery, dentist, museum, brewer, council, insurer]
state:
  week: 1
  lastWeek: 26
  cash: 12
  cashTarget: 20
  reputation: 0
  reputationTarget: 0
  staff: 1
  desks: 2
  # Person-weeks left to assign in this week.
  capacity: 1
  designSystem: false
  certified: false
  overdraft: 0
  deal[client]: {values: [lead, signed, invoiced, paid], initial: lead}
  workLeft[client]: 0
  workLeft[bakery]: 2
  workLeft[dentist]: 3
  workLeft[museum]: 5
  workLeft[brewer]: 6
  workLeft[council]: 9
  workLeft[insurer]: 12
  fee[client]: 0
  fee[bakery]: 8
  fee[dentist]: 12
  fee[museum]: 20
  fee[brewer]: 28
  fee[council]: 44
  fee[insurer]: 64
  needsReputation[client]: 0
  needsReputation[museum]: 1
  needsReputation[brewer]: 2
  needsReputation[council]: 3
  needsReputation[insurer]: 5
  needsCertificate[client]: false
  needsCertificate[council]: true
  needsCertificate[insurer]: true
invariants:
  - cash >= 0
  - week <= lastWeek
goals:
  - {name: reserves, condition: cash >= cashTarget and overdraft == 0, priority: HIGH}
  - {name: known, condition: reputation >= reputationTarget}
  - {name: noLooseEnds, condition: 'all(deal[c] != "signed" for c in client)'}
actions:
  - name: pitch
    description: A quarter of the fee is paid on signing.
    parameters: {c: client}
    precondition: deal[c] == "lead" and reputation >= needsReputation[c] and (certified or not needsCertificate[c])
    postcondition: deal[c] = "signed"; cash += floor(fee[c] / 4)
    cost: max(2, 6 + needsReputation[c] - reputation)
  - name: assignTeam
    parameters: {c: client}
    precondition: deal[c] == "signed" and workLeft[c] > 0 and capacity > 0
    postcondition: "workLeft[c] = max(0, workLeft[c] - capacity - (designSystem ? 1 : 0)); capacity = 0"
    cost: 2
  - name: bookFreelancer
    parameters: {c: client}
    precondition: deal[c] == "signed" and workLeft[c] > 0
    postcondition: workLeft[c] -= 1; cash -= 5
    cost: 3
  - name: launch
    parameters: {c: client}
    precondition: deal[c] == "signed" and workLeft[c] == 0
    postcondition: deal[c] = "invoiced"; reputation += 1
    cost: 3
  - name: chasePayment
    parameters: {c: client}
    precondition: deal[c] == "invoiced"
    postcondition: deal[c] = "paid"; cash += fee[c] - floor(fee[c] / 4)
    cost: 2
  - {name: closeWeek, postcondition: week += 1; cash -= staff + 1; capacity = staff, cost: 6}
  - {name: maintenanceWork, precondition: capacity > 0, postcondition: cash += 2 * capacity; capacity = 0, cost: 1}
  - {name: hire, precondition: staff < desks, postcondition: staff += 1; cash -= 4, cost: 8}
  - {name: letGo, precondition: staff > 1 and capacity == 0, postcondition: staff -= 1; cash -= 2, cost: 4}
  - {name: moveOffice, precondition: desks == 2, postcondition: desks = 4; cash -= 8, cost: 8}
  - {name: buildDesignSystem, precondition: not designSystem and capacity >= 2, postcondition: designSystem = true; capacity -= 2; cash -= 3, cost: 5}
  - {name: getCertified, precondition: not certified and capacity >= 1, postcondition: certified = true; capacity -= 1; cash -= 6, cost: 6}
  - {name: sponsorMeetup, precondition: reputation < 3, postcondition: reputation += 1; cash -= 5, cost: 4}
  - {name: drawOverdraft, precondition: overdraft == 0, postcondition: cash += 10; overdraft = 11, cost: 3}
  - {name: clearOverdraft, precondition: overdraft > 0, postcondition: cash -= overdraft; overdraft = 0, cost: 1}
