name: Visitor
state:
  hasKey: false
  doorUnlocked: false
  insideRoom: false
goals:
  - {name: enterRoom, condition: insideRoom}
actions:
  - {name: enterRoom, precondition: doorUnlocked, postcondition: insideRoom = true}
  - {name: unlockDoor, precondition: hasKey, postcondition: doorUnlocked = true}
  - {name: findKey, precondition: not hasKey, postcondition: hasKey = true}
