name: Tailor
description: A one-person workroom makes up its order book. Costs are quarter hours.
types:
  colour: [navy, grey, cream]
  garment: [navyJacket, navyTrousers, greyJacket, greyTrousers, greySkirt, creamWaistcoat]
state:
  shade[garment]: {type: colour, initial: navy}
  shade[greyJacket]: grey
  shade[greyTrousers]: grey
  shade[greySkirt]: grey
  shade[creamWaistcoat]: cream
  metres[garment]: 2
  metres[navyJacket]: 3
  metres[greyJacket]: 3
  metres[greySkirt]: 1
  metres[creamWaistcoat]: 1
  lined[garment]: false
  lined[navyJacket]: true
  lined[greyJacket]: true
  lined[creamWaistcoat]: true
  buttonsFor[garment]: 1
  buttonsFor[navyJacket]: 4
  buttonsFor[greyJacket]: 4
  buttonsFor[creamWaistcoat]: 5
  buttonsFor[greySkirt]: 0
  price[garment]: 90
  price[navyJacket]: 220
  price[greyJacket]: 220
  price[greySkirt]: 70
  price[creamWaistcoat]: 110
  stage[garment]: {values: [none, ordered, cut, basted, fitted, sewn, finished, pressed], initial: none}
  depositTaken[garment]: false
  cloth[colour]: 0
  cloth[navy]: 2
  lining: 1
  buttons: 4
  cash: 100
  thread: {type: colour, initial: cream}
  bobbin: 0
  foot: {values: [plain, buttonhole], initial: plain}
  ironHot: false
  hangers: 3
invariants:
  - cash >= 0
  - hangers >= 0
goals:
  - {name: bookCleared, condition: 'all(stage[g] == "none" for g in garment)', priority: HIGH}
  - {name: ironOff, condition: not ironHot}
actions:
  - name: askDeposit
    parameters: {g: garment}
    precondition: stage[g] == "ordered" and not depositTaken[g]
    postcondition: depositTaken[g] = true; cash += 40
    cost: 2
  - name: buyLength
    parameters: {c: colour}
    precondition: cloth[c] < 3
    postcondition: cloth[c] += 2; cash -= 50
    cost: 3
  - name: buyHalfBolt
    parameters: {c: colour}
    precondition: cloth[c] < 3
    postcondition: cloth[c] += 6; cash -= 130
    cost: 4
  - {name: buyLining, precondition: lining == 0, postcondition: lining += 2; cash -= 30, cost: 2}
  - {name: buyButtons, precondition: buttons < 5, postcondition: buttons += 6; cash -= 10, cost: 2}
  - name: cutOut
    parameters: {g: garment}
    precondition: stage[g] == "ordered" and cloth[shade[g]] >= metres[g] and (lining >= 1 or not lined[g])
    postcondition: stage[g] = "cut"; cloth[shade[g]] -= metres[g]; lining -= 1 if lined[g]; hangers -= 1
    cost: 1 + metres[g]
  - name: baste
    parameters: {g: garment}
    precondition: stage[g] == "cut"
    postcondition: stage[g] = "basted"
    cost: "lined[g] ? 4 : 2"
  - name: holdFittings
    description: Everyone whose garment is basted comes in the same afternoon.
    precondition: not ironHot and any(stage[g] == "basted" for g in garment)
    postcondition: stage[g] = "fitted" for g in garment if stage[g] == "basted"
    cost: 8
  - name: rethread
    parameters: {c: colour}
    precondition: thread != c
    postcondition: thread = c; bobbin = 0
    cost: 2
  - {name: windBobbin, precondition: bobbin < 5, postcondition: bobbin = 5}
  - {name: fitButtonholeFoot, precondition: foot == "plain", postcondition: foot = "buttonhole"}
  - {name: fitPlainFoot, precondition: foot == "buttonhole", postcondition: foot = "plain"}
  - name: machineSeams
    parameters: {g: garment}
    precondition: stage[g] == "fitted" and thread == shade[g] and foot == "plain" and bobbin >= metres[g]
    postcondition: stage[g] = "sewn"; bobbin -= metres[g]
    cost: "2 * metres[g] + (lined[g] and not ironHot ? 2 : 0)"
  - name: sewByHand
    parameters: {g: garment}
    precondition: stage[g] == "fitted"
    postcondition: stage[g] = "sewn"
    cost: 5 * metres[g]
  - name: finishByMachine
    parameters: {g: garment}
    precondition: stage[g] == "sewn" and thread == shade[g] and foot == "buttonhole" and bobbin >= 1 and buttons >= buttonsFor[g]
    postcondition: stage[g] = "finished"; bobbin -= 1; buttons -= buttonsFor[g]
    cost: 2
  - name: finishByHand
    parameters: {g: garment}
    precondition: stage[g] == "sewn" and buttons >= buttonsFor[g]
    postcondition: stage[g] = "finished"; buttons -= buttonsFor[g]
    cost: 2 + buttonsFor[g]
  - {name: heatIron, precondition: not ironHot, postcondition: ironHot = true, cost: 2}
  - {name: switchIronOff, precondition: ironHot, postcondition: ironHot = false}
  - name: press
    parameters: {g: garment}
    precondition: stage[g] == "finished" and ironHot
    postcondition: stage[g] = "pressed"
  - name: handOver
    parameters: {g: garment}
    precondition: stage[g] == "pressed"
    postcondition: 'stage[g] = "none"; hangers += 1; cash += price[g] - (depositTaken[g] ? 40 : 0); depositTaken[g] = false'
