name: Soldier
state:
  health: 30
  ammo: 5
goals:
  - {name: survive, condition: health > 0, priority: CRITICAL}
  - {name: armed, condition: ammo > 10}
actions:
  - {name: heal, precondition: health <= 50, postcondition: health = 100, fulfills: [survive]}
  - {name: reload, precondition: ammo <= 10, postcondition: ammo = 50, fulfills: [armed]}
