name: Zookeeper
description: A keeper's morning round with a barrow. Costs are minutes.
state:
  inYard: true
  inStore: false
  atLions: false
  atPenguins: false
  atGiraffes: false
  # In the barrow
  meat: 0
  fish: 0
  hay: 0
  muck: 0
  hasKeys: false
  hasHose: false
  hasMedicine: false
  fishThawed: 2
  bootsClean: true
  lionHunger: 0
  lionsInDen: false
  lionMess: 0
  lionNeedsPill: false
  penguinHunger: 0
  poolFull: true
  poolAlgae: 0
  giraffeHunger: 0
  giraffeMess: 0
  beddingDown: true
  diaryWritten: false
invariants:
  - meat + fish + 2 * hay + muck <= 5
  - muck == 0 or meat + fish == 0
goals:
  - {name: medicated, condition: not lionNeedsPill, priority: CRITICAL}
  - {name: fed, condition: lionHunger == 0 and penguinHunger == 0 and giraffeHunger == 0, priority: HIGH}
  - {name: clean, condition: lionMess == 0 and giraffeMess == 0 and poolAlgae == 0 and muck == 0}
  - {name: readyForVisitors, condition: not lionsInDen and poolFull and beddingDown}
  - {name: signedOff, condition: diaryWritten and not hasKeys, priority: LOW}
actions:
  - name: goToYard
    precondition: not inYard
    postcondition: inYard = true; inStore = false; atLions = false; atPenguins = false; atGiraffes = false
    cost: "inStore ? 1 : atPenguins ? 3 : 5"
  - name: goToStore
    precondition: inYard and bootsClean
    postcondition: inStore = true; inYard = false
  - name: goToLions
    precondition: inYard or atGiraffes
    postcondition: atLions = true; inYard = false; atGiraffes = false
    cost: "inYard ? 5 : 2"
  - name: goToPenguins
    precondition: (inYard or atGiraffes) and bootsClean
    postcondition: atPenguins = true; inYard = false; atGiraffes = false
    cost: 3
  - name: goToGiraffes
    precondition: inYard or atLions or atPenguins
    postcondition: atGiraffes = true; inYard = false; atLions = false; atPenguins = false
    cost: "inYard ? 5 : atLions ? 2 : 3"
  - {name: signOutKeys, precondition: inStore and not hasKeys, postcondition: hasKeys = true}
  - {name: returnKeys, precondition: inStore and hasKeys, postcondition: hasKeys = false}
  - {name: drawMedicine, precondition: inStore and hasKeys and lionNeedsPill and not hasMedicine, postcondition: hasMedicine = true, cost: 2}
  - {name: cutMeat, precondition: inStore, postcondition: meat += 1, cost: 2}
  - {name: thawFish, precondition: inStore and fishThawed == 0, postcondition: fishThawed = 3, cost: 6}
  - {name: loadFish, precondition: inStore and fishThawed > 0, postcondition: fishThawed -= 1; fish += 1}
  - {name: loadHay, precondition: inYard, postcondition: hay += 1, cost: 2}
  - {name: takeHose, precondition: inYard and not hasHose, postcondition: hasHose = true, cost: 3}
  - {name: tipMuck, precondition: inYard and muck > 0, postcondition: muck = 0, cost: 2}
  - {name: dipBoots, precondition: inYard and not bootsClean, postcondition: bootsClean = true, cost: 2}
  - {name: hoseBoots, precondition: hasHose and not bootsClean, postcondition: bootsClean = true}
  - {name: lureLionsIn, precondition: atLions and hasKeys and not lionsInDen and meat > 0, postcondition: "lionsInDen = true; meat -= 1; lionHunger = max(0, lionHunger - 1)", cost: 2}
  - {name: callLionsIn, precondition: atLions and hasKeys and not lionsInDen, postcondition: lionsInDen = true, cost: 9}
  - {name: letLionsOut, precondition: atLions and hasKeys and lionsInDen, postcondition: lionsInDen = false}
  - {name: feedLions, precondition: atLions and meat > 0 and lionHunger > 0, postcondition: meat -= 1; lionHunger -= 1, cost: 2}
  - name: givePillInMeat
    precondition: atLions and lionsInDen and hasMedicine and meat > 0
    postcondition: lionNeedsPill = false; hasMedicine = false; meat -= 1; lionHunger = max(0, lionHunger - 1)
    cost: 3
  - name: muckOutLions
    precondition: atLions and lionsInDen and lionMess > 0
    postcondition: lionMess -= 1; muck += 1; bootsClean = false
    cost: 3
  - {name: feedPenguins, precondition: atPenguins and poolFull and fish > 0 and penguinHunger > 0, postcondition: fish -= 1; penguinHunger -= 1, cost: 2}
  - {name: drainPool, precondition: atPenguins and hasKeys and poolFull, postcondition: poolFull = false, cost: 4}
  - {name: scrubPool, precondition: atPenguins and not poolFull and poolAlgae > 0, postcondition: poolAlgae -= 1, cost: 4}
  - {name: jetWashPool, precondition: atPenguins and not poolFull and poolAlgae > 0 and hasHose, postcondition: "poolAlgae = max(0, poolAlgae - 2)", cost: 4}
  - {name: fillPool, precondition: atPenguins and not poolFull, postcondition: poolFull = true, cost: 5}
  - {name: hoistHay, precondition: atGiraffes and hay > 0 and giraffeHunger > 0, postcondition: "hay -= 1; giraffeHunger = max(0, giraffeHunger - 2)", cost: 3}
  - name: muckOutGiraffes
    precondition: atGiraffes and giraffeMess > 0
    postcondition: giraffeMess -= 1; muck += 2; beddingDown = false; bootsClean = false
    cost: 4
  - {name: layBedding, precondition: atGiraffes and giraffeMess == 0 and not beddingDown and hay > 0, postcondition: hay -= 1; beddingDown = true, cost: 3}
  - name: writeDiary
    precondition: inStore and lionHunger + penguinHunger + giraffeHunger == 0 and not lionNeedsPill
    postcondition: diaryWritten = true
    cost: 3
