name: PrintShop
description: One operator takes the day's orders through an offset press, a digital press and the bindery. Costs are minutes.
types:
  order: [menus, flyers, posters, catalogue, cards, programmes, labels]
  paper: [gloss, matt, board]
  ink: [black, process, spotRed]
state:
  clock: 0
  stage[order]: {values: [none, received, approved, printed, cut, finished], initial: none}
  due[order]: 900
  reams[order]: 1
  reams[flyers]: 4
  reams[posters]: 2
  reams[catalogue]: 5
  reams[programmes]: 3
  reams[labels]: 2
  stockOf[order]: {type: paper, initial: gloss}
  stockOf[menus]: board
  stockOf[cards]: board
  stockOf[catalogue]: matt
  stockOf[programmes]: matt
  inkOf[order]: {type: ink, initial: process}
  inkOf[programmes]: black
  inkOf[cards]: spotRed
  inkOf[labels]: spotRed
  inkOf[menus]: black
  finish[order]: {values: [trim, stitch, laminate], initial: trim}
  finish[menus]: laminate
  finish[posters]: laminate
  finish[catalogue]: stitch
  finish[programmes]: stitch
  plated[order]: false
  # The time from which an order's sheets are dry enough to cut.
  dryAt[order]: 0
  shelf[paper]: 6
  feeder: {type: paper, initial: gloss}
  rollers: {type: ink, initial: black}
  toner: 3
  laminatorHot: false
  bindery: {values: [guillotine, stitcher], initial: guillotine}
invariants:
  - all(shelf[p] >= 0 for p in paper)
goals:
  - name: ordersOut
    condition: all(stage[o] in ["none", "finished"] for o in order)
    priority: HIGH
  - {name: shutDown, condition: not laminatorHot, priority: LOW}
actions:
  - name: proof
    parameters: {o: order}
    precondition: stage[o] == "received"
    postcondition: stage[o] = "approved"; clock += 10
    cost: 10
  - name: makePlates
    parameters: {o: order}
    precondition: stage[o] == "approved" and not plated[o]
    postcondition: plated[o] = true; clock += 15
    cost: 15
  - name: loadPaper
    parameters: {p: paper}
    precondition: feeder != p
    postcondition: feeder = p; clock += 10
    cost: 10
  - name: changeInk
    description: Black takes longest to wash out.
    parameters: {i: ink}
    precondition: rollers != i
    postcondition: "rollers = i; clock += rollers == black ? 30 : 15"
    cost: "rollers == black ? 30 : 15"
  - name: runOffset
    parameters: {o: order}
    precondition: stage[o] == "approved" and plated[o] and feeder == stockOf[o] and rollers == inkOf[o]
    postcondition: stage[o] = "printed"; shelf[stockOf[o]] -= reams[o]; clock += 5 * reams[o]; dryAt[o] = clock + 5 * reams[o] + 40
    cost: 5 * reams[o]
  - name: runDigital
    parameters: {o: order}
    precondition: stage[o] == "approved" and inkOf[o] != spotRed and toner >= reams[o]
    postcondition: stage[o] = "printed"; shelf[stockOf[o]] -= reams[o]; toner -= reams[o]; clock += 20 * reams[o]
    cost: 20 * reams[o]
  - {name: changeToner, precondition: toner < 5, postcondition: toner = 5; clock += 10, cost: 10}
  - name: fetchPaper
    parameters: {p: paper}
    precondition: shelf[p] <= 4
    postcondition: shelf[p] += 4; clock += 15
    cost: 15
  - name: waitForInk
    precondition: any(stage[o] == "printed" and dryAt[o] > clock for o in order)
    postcondition: clock += 10
    cost: 10
  - name: cutSheets
    parameters: {o: order}
    precondition: stage[o] == "printed" and clock >= dryAt[o] and bindery == "guillotine"
    postcondition: stage[o] = "cut"; dryAt[o] = 0; clock += 10
    cost: 10
  - name: box
    parameters: {o: order}
    precondition: stage[o] == "cut" and finish[o] == "trim" and clock + 5 <= due[o]
    postcondition: stage[o] = "finished"; clock += 5
    cost: 5
  - name: stitch
    parameters: {o: order}
    precondition: stage[o] == "cut" and finish[o] == "stitch" and bindery == "stitcher" and clock + 20 <= due[o]
    postcondition: stage[o] = "finished"; clock += 20
    cost: 20
  - name: laminate
    parameters: {o: order}
    precondition: stage[o] == "cut" and finish[o] == "laminate" and laminatorHot and clock + 15 <= due[o]
    postcondition: stage[o] = "finished"; clock += 15
    cost: 15
  - {name: setUpStitcher, precondition: bindery == "guillotine", postcondition: bindery = "stitcher"; clock += 15, cost: 15}
  - {name: setUpGuillotine, precondition: bindery == "stitcher", postcondition: bindery = "guillotine"; clock += 10, cost: 10}
  - {name: heatLaminator, precondition: not laminatorHot, postcondition: laminatorHot = true; clock += 10, cost: 10}
  - {name: switchOffLaminator, precondition: laminatorHot, postcondition: laminatorHot = false; clock += 5, cost: 5}
