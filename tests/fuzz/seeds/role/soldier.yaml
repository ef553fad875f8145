name: Soldier
description: "Fights \ud83d\ude00
  and heals"
state:
  health: 30
  speed: 1.5
  cleared: {type: bool, external: true}
  mood: &mood {type: string, values: [calm, angry], initial: calm}
  face: {<<: *mood, initial: angry}
invariants: [health > 0 && speed <= 9]
goals:
  - {name: survive, condition: health > 0, priority: CRITICAL}
actions:
  - name: heal
    precondition: >-
      health <= 50
      or mood == 'calm'
    postcondition: health += 10, speed = speed * 2
    fulfills: [survive]
    cost: 100 / health
    timeout: 1m30s
