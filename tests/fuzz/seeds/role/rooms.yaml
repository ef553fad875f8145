name: Rooms
types:
  room: [hall, lab]
  vault: {parent: room, objects: [safe]}
state:
  at: {type: room, initial: hall}
  lit[room]: false
  far[room, room]: {type: int}
  far[hall, lab]: 2
  far[lab, safe]: 1
  watts: 0
invariants:
  - all(not lit[v] for v in vault)
actions:
  - name: move
    parameters: {to: room}
    precondition: far[at, to] > 0 or any(lit[r] for r in room if r != to)
    postcondition: at = to, lit[at] = true, watts += 1 for r in room if lit[r]
