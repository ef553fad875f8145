name: AssistantDirector
description: Schedules the scenes of a short film on one sound stage. Costs are hundreds of pounds.
types:
  scenery: [diner, flat, office]
  actor: [lead, rival, mother]
  scene: [s1, s2, s3, s4, s5, s6, s7, s8, s9, s10]
state:
  day: 1
  lastDay: 6
  # Hours since the crew call
  hour: 0
  wrapAt: 10
  lunched: false
  standing: {type: scenery, initial: diner}
  lighting: {values: [unlit, daylight, night], initial: unlit}
  craneHired: false
  called[actor]: false
  bruised: false
  dayRate[actor]: 4
  dayRate[lead]: 9
  dayRate[rival]: 6
  freeFrom[actor]: 1
  playsIn[scene]: {type: scenery, initial: diner}
  playsIn[s2]: flat
  playsIn[s4]: office
  playsIn[s5]: flat
  playsIn[s7]: office
  playsIn[s8]: flat
  playsIn[s10]: office
  atNight[scene]: false
  atNight[s3]: true
  atNight[s5]: true
  atNight[s7]: true
  atNight[s8]: true
  hours[scene]: 2
  hours[s3]: 3
  hours[s6]: 1
  hours[s7]: 3
  hours[s8]: 1
  hours[s10]: 1
  needsCrane[scene]: false
  needsCrane[s3]: true
  needsCrane[s10]: true
  afterTheFight[scene]: false
  afterTheFight[s8]: true
  afterTheFight[s9]: true
  afterTheFight[s10]: true
  cast[scene, actor]: false
  cast[s1, lead]: true
  cast[s1, mother]: true
  cast[s2, lead]: true
  cast[s3, lead]: true
  cast[s3, rival]: true
  cast[s4, rival]: true
  cast[s5, mother]: true
  cast[s6, rival]: true
  cast[s6, mother]: true
  cast[s7, lead]: true
  cast[s7, rival]: true
  cast[s8, lead]: true
  cast[s8, mother]: true
  cast[s9, lead]: true
  cast[s10, lead]: true
  cast[s10, rival]: true
  hasStunt[scene]: false
  hasStunt[s3]: true
  hasStunt[s7]: true
  rehearsed[scene]: false
  toShoot[scene]: false
  cardsUsed: 0
invariants:
  - hour <= wrapAt
  - lunched or hour <= 6
  - day <= lastDay
  - cardsUsed <= 3
goals:
  - {name: inTheCan, condition: "all(not toShoot[s] for s in scene)", priority: HIGH}
  - {name: footageSafe, condition: cardsUsed == 0, priority: HIGH}
  - {name: craneReturned, condition: not craneHired}
actions:
  - name: call
    parameters: {a: actor}
    precondition: not called[a] and day >= freeFrom[a]
    postcondition: called[a] = true
    cost: dayRate[a]
  - name: changeSet
    parameters: {to: scenery}
    precondition: standing != to
    postcondition: standing = to; lighting = "unlit"; hour += 2
    cost: 5
  - name: changeSetOvernight
    parameters: {to: scenery}
    precondition: standing != to and hour == 0
    postcondition: standing = to; lighting = "unlit"
    cost: 9
  - {name: lightForDay, precondition: lighting != "daylight", postcondition: lighting = "daylight"; hour += 1, cost: 2}
  - {name: lightForNight, precondition: lighting != "night", postcondition: lighting = "night"; hour += 1, cost: 3}
  - {name: hireCrane, precondition: not craneHired, postcondition: craneHired = true, cost: 8}
  - {name: returnCrane, precondition: craneHired, postcondition: craneHired = false}
  - {name: applyBruises, precondition: "called[lead] and not bruised", postcondition: bruised = true; hour += 1, cost: 3}
  - {name: removeBruises, precondition: bruised, postcondition: bruised = false; hour += 1}
  - name: rehearseStunt
    parameters: {s: scene}
    precondition: toShoot[s] and hasStunt[s] and not rehearsed[s] and all(called[a] for a in actor if cast[s, a])
    postcondition: rehearsed[s] = true; hour += 1
    cost: 2
  - name: shoot
    parameters: {s: scene}
    precondition: >-
      toShoot[s] and standing == playsIn[s] and lighting == (atNight[s] ? "night" : "daylight")
      and all(called[a] for a in actor if cast[s, a])
      and (craneHired or not needsCrane[s]) and (rehearsed[s] or not hasStunt[s])
      and (bruised == afterTheFight[s] or not cast[s, lead])
    postcondition: toShoot[s] = false; hour += hours[s]; cardsUsed += 1
    cost: hours[s]
  - {name: offloadCards, precondition: cardsUsed > 0, postcondition: cardsUsed = 0; hour += 1}
  - {name: breakForLunch, precondition: not lunched and hour >= 3, postcondition: lunched = true; hour += 1, cost: 2}
  - {name: agreeOvertime, precondition: wrapAt < 12 and lunched, postcondition: wrapAt += 1, cost: 7}
  - name: wrapForTheDay
    postcondition: >-
      day += 1; hour = 0; wrapAt = 10; lunched = false; bruised = false; cardsUsed = 0;
      called[a] = false for a in actor
    cost: "craneHired ? 20 : 15"
