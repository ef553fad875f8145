name: Post
types: {parcel: [], place: [depot]}
state:
  done[parcel]: false
  held: {type: parcel}
goals: [{name: done, condition: "all(done[p] for p in parcel)"}]
actions:
  - {name: deliver, parameters: {p: parcel}, postcondition: "done[p] = true", backoff: 1m}
  - {name: reset, postcondition: "done[p] = false for p in parcel"}
