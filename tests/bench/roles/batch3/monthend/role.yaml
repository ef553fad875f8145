name: MonthEndClose
description: Closes the books of a group of companies. Costs are staff hours.
types:
  entity: [holding, uk, germany, us]
  system: [ledger, bank, payroll]
state:
  signedInto: {type: system, initial: ledger}
  ratesLoaded: false
  matchingRules: false
  consolidated: false
  packSent: false
  controllerIn: {initial: true, external: true}
  trading[entity]: false
  trading[holding]: true
  foreign[entity]: false
  foreign[germany]: true
  foreign[us]: true
  invoices[entity]: 0
  statementIn[entity]: false
  unmatched[entity]: 0
  writtenOff: 0
  materiality: 2
  payrollExported[entity]: true
  payrollPosted[entity]: true
  draftJournals: 0
  accrued[entity]: false
  revalued[entity]: false
  locked[entity]: false
  disputed[entity, entity]: false
invariants:
  - writtenOff <= materiality
  - draftJournals <= 4
goals:
  - {name: booksClosed, condition: "all(locked[e] for e in entity if trading[e])", priority: HIGH}
  - {name: reported, condition: packSent}
actions:
  - {name: signIn, parameters: {s: system}, precondition: signedInto != s, postcondition: signedInto = s, cost: 0.5}
  - name: postInvoices
    parameters: {e: entity}
    precondition: signedInto == ledger and invoices[e] > 0 and not locked[e]
    postcondition: invoices[e] = max(0, invoices[e] - 20); accrued[e] = false; revalued[e] = false
    cost: 2
  - name: fetchStatement
    parameters: {e: entity}
    precondition: signedInto == bank and trading[e] and not statementIn[e]
    postcondition: statementIn[e] = true
    cost: 0.5
  - {name: writeMatchingRules, precondition: signedInto == ledger and not matchingRules, postcondition: matchingRules = true, cost: 5}
  - name: autoMatch
    description: Matches three quarters of the open lines.
    parameters: {e: entity}
    precondition: signedInto == ledger and matchingRules and statementIn[e] and invoices[e] == 0 and unmatched[e] >= 8
    postcondition: unmatched[e] = ceil(unmatched[e] / 4); revalued[e] = false
  - name: matchByHand
    parameters: {e: entity}
    precondition: signedInto == ledger and statementIn[e] and unmatched[e] > 0
    postcondition: unmatched[e] = max(0, unmatched[e] - 5); revalued[e] = false
    cost: 1.5
  - name: writeOff
    parameters: {e: entity}
    precondition: signedInto == ledger and statementIn[e] and unmatched[e] > 0
    postcondition: writtenOff += unmatched[e]; unmatched[e] = 0; draftJournals += 1
    cost: 0.5
  - name: exportPayroll
    parameters: {e: entity}
    precondition: signedInto == payroll and not payrollExported[e]
    postcondition: payrollExported[e] = true
    cost: 0.5
  - name: postPayroll
    parameters: {e: entity}
    precondition: signedInto == ledger and payrollExported[e] and not payrollPosted[e] and not locked[e]
    postcondition: payrollPosted[e] = true; draftJournals += 1; revalued[e] = false
  - name: accrue
    description: Invoices that are still unposted have to be estimated.
    parameters: {e: entity}
    precondition: signedInto == ledger and trading[e] and not accrued[e] and invoices[e] <= 10 and not locked[e]
    postcondition: accrued[e] = true; draftJournals += 1; revalued[e] = false
    cost: "invoices[e] > 0 ? 2 : 1"
  - name: agreeIntercompany
    parameters: {a: entity, b: entity}
    precondition: disputed[a, b] and invoices[a] == 0 and invoices[b] == 0 and not locked[a] and not locked[b]
    postcondition: disputed[a, b] = false; draftJournals += 1; revalued[a] = false; revalued[b] = false
    cost: 2
  - {name: loadRates, precondition: signedInto == bank and not ratesLoaded, postcondition: ratesLoaded = true, cost: 0.5}
  - name: revalue
    parameters: {e: entity}
    precondition: signedInto == ledger and trading[e] and foreign[e] and ratesLoaded and draftJournals == 0 and not revalued[e]
    postcondition: revalued[e] = true
  - {name: approveJournals, precondition: controllerIn and draftJournals > 0, postcondition: draftJournals = 0, cost: 1.5}
  - {name: escalateJournals, precondition: not controllerIn and draftJournals > 0, postcondition: draftJournals = 0, cost: 4}
  - name: lockPeriod
    parameters: {e: entity}
    precondition: signedInto == ledger and not locked[e] and statementIn[e] and unmatched[e] == 0 and payrollPosted[e] and accrued[e] and draftJournals == 0 and (revalued[e] or not foreign[e])
    postcondition: locked[e] = true
    cost: 0.5
  - name: reopenPeriod
    parameters: {e: entity}
    precondition: signedInto == ledger and locked[e]
    postcondition: locked[e] = false; consolidated = false
  - name: consolidate
    precondition: not consolidated and all(locked[e] for e in entity if trading[e]) and all(not disputed[a, b] for a in entity for b in entity)
    postcondition: consolidated = true
    cost: 2
  - {name: sendBoardPack, precondition: consolidated and not packSent, postcondition: packSent = true, cost: 3}
