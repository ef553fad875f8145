# line 6: unknown type `rooms`. The slip is in the type, though `lit2` is close to `lit1`.
name: Lights
types: {room: [hall, lab]}
state:
  lit1[room]: false
  lit2[rooms]: false
