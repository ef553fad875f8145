name: DatabaseCaretaker
description: Clears a maintenance backlog on a database that is short of disk. Costs are minutes; sizes are in tens of gigabytes.
types:
  table: [orders, events, users, invoices, sessions]
state:
  free: 8
  wantFree: 4
  wal: 0
  walLimit: 10
  expansionsLeft: 1
  rows[table]: 2
  rows[orders]: 6
  rows[events]: 4
  rows[users]: 3
  rows[invoices]: 4
  # Rows past their retention date
  expired[table]: 0
  bloat[table]: 0
  needsMigration[table]: false
  needsIndex[table]: false
  staleStats[table]: false
  references[table, table]: false
  references[orders, users]: true
  references[invoices, orders]: true
  references[sessions, users]: true
  backedUp: false
  dumpOnDisk: false
  jobsRunning: true
  maintenancePage: false
  downtimeLeft: 20
  workMemRaised: false
invariants:
  - free >= 1
  - wal <= walLimit
  - downtimeLeft >= 0
goals:
  - {name: inService, condition: jobsRunning and not maintenancePage and not workMemRaised, priority: CRITICAL}
  - {name: schemaCurrent, condition: "all(not needsMigration[t] and not needsIndex[t] for t in table)", priority: HIGH}
  - {name: retentionKept, condition: "all(expired[t] == 0 for t in table)", priority: HIGH}
  - {name: healthyTables, condition: "all(bloat[t] <= 1 and not staleStats[t] for t in table)"}
  - {name: headroom, condition: free >= wantFree}
actions:
  - {name: dumpLocally, precondition: not backedUp, postcondition: backedUp = true; dumpOnDisk = true; free -= 5, cost: 8}
  - {name: uploadDump, precondition: dumpOnDisk, postcondition: dumpOnDisk = false; free += 5, cost: 7}
  - {name: streamBackup, precondition: not backedUp, postcondition: backedUp = true, cost: 24}
  - {name: growVolume, precondition: expansionsLeft > 0, postcondition: expansionsLeft -= 1; free += 6, cost: 25}
  - {name: archiveWal, precondition: wal > 0, postcondition: free += wal; wal = 0, cost: "jobsRunning ? 6 : 4"}
  - {name: pauseJobs, precondition: jobsRunning, postcondition: jobsRunning = false, cost: 3}
  - {name: resumeJobs, precondition: not jobsRunning and not maintenancePage, postcondition: jobsRunning = true}
  - {name: showMaintenancePage, precondition: not maintenancePage and not jobsRunning, postcondition: maintenancePage = true, cost: 4}
  - {name: hideMaintenancePage, precondition: maintenancePage, postcondition: maintenancePage = false}
  - {name: raiseWorkMem, precondition: not workMemRaised, postcondition: workMemRaised = true, cost: 2}
  - {name: resetWorkMem, precondition: workMemRaised, postcondition: workMemRaised = false}
  - name: purgeBatch
    parameters: {t: table}
    precondition: expired[t] > 0 and backedUp and not maintenancePage
    postcondition: expired[t] -= 1; bloat[t] += 1; wal += 1; free -= 1; staleStats[t] = true
    cost: 3
  - name: vacuumFull
    description: Rewrites the table under an exclusive lock.
    parameters: {t: table}
    precondition: bloat[t] > 0 and maintenancePage and free > rows[t] + expired[t]
    postcondition: free += bloat[t]; bloat[t] = 0; downtimeLeft -= rows[t] + expired[t]
    cost: rows[t] + expired[t]
  - name: repackOnline
    parameters: {t: table}
    precondition: bloat[t] > 0 and not maintenancePage and free > rows[t] + expired[t]
    postcondition: free += bloat[t] - rows[t]; wal += rows[t]; bloat[t] = 0
    cost: 3 * (rows[t] + expired[t])
  - name: migrateLocked
    parameters: {t: table}
    precondition: >-
      needsMigration[t] and backedUp and maintenancePage and free > rows[t] + expired[t]
      and all(not needsMigration[u] for u in table if references[t, u])
    postcondition: needsMigration[t] = false; staleStats[t] = true; free += bloat[t]; bloat[t] = 0; downtimeLeft -= 2 * rows[t]
    cost: 2 * rows[t] + expired[t]
  - name: migrateByBackfill
    parameters: {t: table}
    precondition: >-
      needsMigration[t] and backedUp and not maintenancePage
      and all(not needsMigration[u] for u in table if references[t, u])
    postcondition: needsMigration[t] = false; staleStats[t] = true; bloat[t] += 2; wal += 3; free -= 5
    cost: 3 * rows[t] + expired[t]
  - name: buildIndex
    parameters: {t: table}
    precondition: needsIndex[t] and not needsMigration[t] and not maintenancePage
    postcondition: needsIndex[t] = false; wal += 1; free -= 2
    cost: "(workMemRaised ? 1 : 2) * (rows[t] + expired[t] + bloat[t])"
  - name: analyze
    parameters: {t: table}
    precondition: staleStats[t] and not maintenancePage
    postcondition: staleStats[t] = false
    cost: 2
  - name: analyzeAll
    precondition: not maintenancePage
    postcondition: staleStats[t] = false for t in table
    cost: 7
