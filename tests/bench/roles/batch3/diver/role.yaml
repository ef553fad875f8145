name: SalvageDiver
description: A diver recovers finds from a wreck, working down a shot line from the boat. Costs are minutes, and gas is in bar.
types:
  find: [bell, compass, porthole, strongbox, anchor, propeller]
state:
  depth: 0
  gas: 200
  mix: {values: [air, nitrox], initial: air}
  nitroxFills: 2
  nitrogen: 0
  tool: {values: [none, saw, dredge], initial: none}
  liftBags: 0
  basket: 0
  lies[find]: 0
  lies[bell]: 20
  lies[compass]: 10
  lies[porthole]: 20
  lies[strongbox]: 30
  lies[anchor]: 30
  lies[propeller]: 40
  status[find]: {values: [ignored, buried, fastened, free, inBasket, afloat, aboard], initial: ignored}
  heavy[find]: false
  heavy[strongbox]: true
  heavy[anchor]: true
  heavy[propeller]: true
invariants:
  - gas >= 30
  - nitrogen <= 16
  - mix == "air" or depth <= 30
goals:
  - {name: recovered, condition: 'all(status[f] in ["ignored", "aboard"] for f in find)', priority: HIGH}
  - {name: surfaced, condition: depth == 0, priority: CRITICAL}
actions:
  - {name: descend, precondition: depth < 40, postcondition: depth += 10; gas -= 5}
  - {name: ascend, precondition: depth > 10, postcondition: depth -= 10; gas -= 10, cost: 2}
  - {name: surface, precondition: depth == 10 and nitrogen <= 8, postcondition: depth = 0; gas -= 5, cost: 2}
  - {name: decompress, precondition: depth == 10 and nitrogen > 0, postcondition: "nitrogen = max(0, nitrogen - 3); gas -= 15", cost: 5}
  - name: uncover
    parameters: {f: find}
    precondition: status[f] == "buried" and depth == lies[f] and tool == "dredge"
    postcondition: 'status[f] = "free"; gas -= 10 + depth; nitrogen += floor(depth / 10) + (mix == "air" ? 3 : 1)'
    cost: 6
  - name: digByHand
    parameters: {f: find}
    precondition: status[f] == "buried" and depth == lies[f] and not heavy[f]
    postcondition: 'status[f] = "free"; gas -= 20 + 2 * depth; nitrogen += floor(depth / 5) + (mix == "air" ? 4 : 1)'
    cost: 14
  - name: cutFree
    parameters: {f: find}
    precondition: status[f] == "fastened" and depth == lies[f] and tool == "saw"
    postcondition: 'status[f] = "free"; gas -= 20 + depth; nitrogen += floor(depth / 10) + (mix == "air" ? 4 : 2)'
    cost: 8
  - name: pickUp
    parameters: {f: find}
    precondition: status[f] == "free" and depth == lies[f] and not heavy[f] and basket < 2
    postcondition: status[f] = "inBasket"; basket += 1; gas -= 5; nitrogen += 1
    cost: 2
  - name: sendUp
    parameters: {f: find}
    precondition: status[f] == "free" and depth == lies[f] and liftBags > 0
    postcondition: status[f] = "afloat"; liftBags -= 1; gas -= depth; nitrogen += 2
    cost: 4
  - name: emptyBasket
    precondition: depth == 0 and basket > 0
    postcondition: status[f] = "aboard" for f in find if status[f] == "inBasket"; basket = 0
    cost: 2
  - name: winchAboard
    parameters: {f: find}
    precondition: depth == 0 and status[f] == "afloat"
    postcondition: status[f] = "aboard"; nitrogen = max(0, nitrogen - 1)
    cost: 6
  - {name: clipOnLiftBag, precondition: depth == 0 and liftBags < 2, postcondition: liftBags += 1}
  - {name: takeSaw, precondition: depth == 0 and tool != "saw", postcondition: tool = "saw", cost: 2}
  - {name: rigDredge, precondition: depth == 0 and tool != "dredge", postcondition: tool = "dredge", cost: 7}
  - {name: changeToAir, precondition: depth == 0, postcondition: gas = 200; mix = "air", cost: 5}
  - {name: changeToNitrox, precondition: depth == 0 and nitroxFills > 0, postcondition: gas = 200; mix = "nitrox"; nitroxFills -= 1, cost: 5}
  - {name: rest, precondition: depth == 0 and nitrogen > 0, postcondition: "nitrogen = floor(nitrogen / 2)", cost: 10}
