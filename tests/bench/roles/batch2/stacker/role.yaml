name: ReachStacker
description: A reach stacker at an inland terminal digs out containers for the train and for lorries. Costs are minutes.
types:
  box: [c1, c2, c3, c4, c5, c6, c7, c8, c9, c10]
  bay: [a, b, c, d, e]
state:
  # Metres along the apron, in tens. The gate is at 0 and the siding at 7.
  position: 0
  offset[bay]: 0
  offset[a]: 1
  offset[b]: 2
  offset[c]: 3
  offset[d]: 5
  offset[e]: 6
  height[bay]: 0
  height[a]: 3
  height[b]: 2
  height[c]: 3
  height[d]: 2
  maxHeight: 3
  powered[bay]: false
  powered[d]: true
  powered[e]: true
  place[box]: {values: [stacked, held, gone], initial: stacked}
  bayOf[box]: {type: bay}
  bayOf[c1]: a
  bayOf[c2]: a
  bayOf[c3]: a
  bayOf[c4]: b
  bayOf[c5]: b
  bayOf[c6]: c
  bayOf[c7]: c
  bayOf[c8]: c
  bayOf[c9]: d
  bayOf[c10]: d
  tier[box]: 1
  tier[c2]: 2
  tier[c3]: 3
  tier[c5]: 2
  tier[c7]: 2
  tier[c8]: 3
  tier[c10]: 2
  feet[box]: 40
  feet[c2]: 20
  feet[c5]: 20
  feet[c7]: 20
  reefer[box]: false
  reefer[c9]: true
  reefer[c10]: true
  plugged[box]: false
  plugged[c9]: true
  plugged[c10]: true
  booked[box]: {values: [nothing, train, lorry], initial: nothing}
  customsHold[box]: false
  weighed[box]: true
  spreader: 40
  laden: false
goals:
  - name: dispatched
    condition: all(place[k] == "gone" for k in box if booked[k] != "nothing")
    priority: HIGH
  - name: coldChain
    condition: all(plugged[k] or place[k] == "gone" for k in box if reefer[k])
    priority: CRITICAL
  - {name: spreaderEmpty, condition: not laden}
actions:
  - name: driveToBay
    parameters: {to: bay}
    precondition: position != offset[to]
    postcondition: position = offset[to]
    cost: "1 + abs(position - offset[to]) * (laden ? 1 : 0.5)"
  - {name: driveToGate, precondition: position != 0, postcondition: position = 0, cost: "1 + position * (laden ? 1 : 0.5)"}
  - {name: driveToSiding, precondition: position != 7, postcondition: position = 7, cost: "1 + (7 - position) * (laden ? 1 : 0.5)"}
  - {name: extendSpreader, precondition: spreader == 20 and not laden, postcondition: spreader = 40}
  - {name: retractSpreader, precondition: spreader == 40 and not laden, postcondition: spreader = 20}
  - name: lift
    parameters: {k: box}
    precondition: not laden and place[k] == "stacked" and position == offset[bayOf[k]] and tier[k] == height[bayOf[k]] and spreader == feet[k] and not plugged[k]
    postcondition: place[k] = "held"; height[bayOf[k]] -= 1; laden = true
    cost: 1 + 0.5 * tier[k]
  - name: setDown
    parameters: {k: box, onto: bay}
    precondition: place[k] == "held" and position == offset[onto] and height[onto] < maxHeight
    postcondition: place[k] = "stacked"; bayOf[k] = onto; tier[k] = height[onto] + 1; height[onto] += 1; laden = false
    cost: 1.5 + 0.5 * height[onto]
  - name: unplug
    parameters: {k: box}
    precondition: plugged[k] and position == offset[bayOf[k]] and not laden
    postcondition: plugged[k] = false
    cost: 2
  - name: plugIn
    parameters: {k: box}
    precondition: reefer[k] and not plugged[k] and place[k] == "stacked" and powered[bayOf[k]] and position == offset[bayOf[k]] and not laden
    postcondition: plugged[k] = true
    cost: 2
  - name: scan
    parameters: {k: box}
    precondition: place[k] == "held" and customsHold[k] and position == 0
    postcondition: customsHold[k] = false
    cost: 5
  - name: weigh
    parameters: {k: box}
    precondition: place[k] == "held" and not weighed[k] and position == offset[c]
    postcondition: weighed[k] = true
    cost: 2
  - name: loadWagon
    parameters: {k: box}
    precondition: place[k] == "held" and booked[k] == "train" and position == 7 and weighed[k] and not customsHold[k]
    postcondition: place[k] = "gone"; laden = false
    cost: 3
  - name: loadLorry
    parameters: {k: box}
    precondition: place[k] == "held" and booked[k] == "lorry" and position == 0 and not customsHold[k]
    postcondition: place[k] = "gone"; laden = false
    cost: 2
