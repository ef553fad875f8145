name: Rooms
types: {room: [hall], tool: [mop]}
state:
  busy[room]: false
  used[tool]: false
  fumigated: false
actions:
  - {name: use, parameters: {what: tool}, postcondition: "used[what] = true"}
  - {name: fumigate, precondition: "all(not busy[r] for r in room)", postcondition: fumigated = true}
