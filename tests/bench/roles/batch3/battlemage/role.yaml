name: BattleMage
description: A companion in a role-playing game fights an encounter. Costs are seconds. Foes that still stand strike back whenever she stops to recover.
types:
  foe: [wolf, archer, shaman, troll, golem, drake]
  element: [fire, frost, storm]
state:
  health: 100
  mana: 60
  charges: 0
  attuned: {type: element, initial: fire}
  manaPotions: 1
  healingPotions: 1
  ward: 0
  staffEmpowered: false
  meteorReady: true
  hp[foe]: 0
  armoured[foe]: false
  armoured[golem]: true
  armoured[drake]: true
  chilled[foe]: false
  threat[foe]: 0
  threat[wolf]: 5
  threat[archer]: 10
  threat[shaman]: 5
  threat[troll]: 10
  threat[golem]: 10
  threat[drake]: 20
  # Damage in percent.
  weakness[foe, element]: 100
  weakness[troll, fire]: 200
  weakness[wolf, fire]: 150
  weakness[golem, fire]: 50
  weakness[golem, storm]: 150
  weakness[drake, fire]: 0
  weakness[drake, frost]: 150
  weakness[shaman, storm]: 50
  weakness[archer, storm]: 150
invariants:
  - health > 0
  - mana >= 0
goals:
  - {name: victory, condition: "all(hp[f] == 0 for f in foe)", priority: HIGH}
  - {name: readyForMore, condition: health >= 60 and mana >= 20}
actions:
  - name: attune
    parameters: {e: element}
    precondition: attuned != e
    postcondition: attuned = e; charges = 0
    cost: 2
  - name: bolt
    parameters: {f: foe}
    precondition: hp[f] > 0
    postcondition: "hp[f] = max(0, hp[f] - floor((staffEmpowered ? 30 : 20) * weakness[f, attuned] / (armoured[f] ? 200 : 100))); mana -= 10; charges = min(3, charges + 1)"
    cost: 2
  - name: surge
    parameters: {f: foe}
    precondition: hp[f] > 0 and charges == 3
    postcondition: "hp[f] = max(0, hp[f] - floor(60 * weakness[f, attuned] / (armoured[f] ? 200 : 100))); mana -= 15; charges = 0"
    cost: 3
  - name: chainLightning
    precondition: attuned == storm and charges >= 1
    postcondition: hp[f] = max(0, hp[f] - 20) for f in foe if not armoured[f]; mana -= 25; charges -= 1
    cost: 3
  - name: meteor
    precondition: attuned == fire and meteorReady and charges >= 2
    postcondition: hp[f] = max(0, hp[f] - floor(40 * weakness[f, fire] / 100)) for f in foe; mana -= 40; charges = 0; meteorReady = false
    cost: 5
  - name: chill
    parameters: {f: foe}
    precondition: attuned == frost and hp[f] > 0 and not chilled[f]
    postcondition: chilled[f] = true; mana -= 15
    cost: 2
  - name: shatter
    parameters: {f: foe}
    precondition: chilled[f] and hp[f] > 0
    postcondition: chilled[f] = false; armoured[f] = false; hp[f] = max(0, hp[f] - 20); mana -= 10
    cost: 2
  - name: staffStrike
    parameters: {f: foe}
    precondition: hp[f] > 0 and not armoured[f]
    postcondition: "hp[f] = max(0, hp[f] - 10); mana = min(100, mana + 5); health -= chilled[f] ? 0 : threat[f]"
    cost: 2
  - name: meditate
    precondition: mana < 100
    postcondition: mana = min(100, mana + 40); ward = max(0, ward - 1); health -= threat[f] for f in foe if hp[f] > 0 and not chilled[f] and ward == 0
    cost: 5
  - {name: raiseWard, precondition: ward == 0, postcondition: ward = 2; mana -= 15, cost: 2}
  - {name: empowerStaff, precondition: not staffEmpowered, postcondition: staffEmpowered = true; mana -= 40, cost: 5}
  - {name: mend, precondition: health < 100, postcondition: "health = min(100, health + 30); mana -= 20", cost: 3}
  - {name: bloodPact, precondition: mana <= 70, postcondition: health -= 25; mana += 30, cost: 2}
  - {name: drinkManaPotion, precondition: manaPotions > 0, postcondition: "manaPotions -= 1; mana = min(100, mana + 60)"}
  - {name: drinkHealingPotion, precondition: healingPotions > 0, postcondition: "healingPotions -= 1; health = min(100, health + 50)"}
