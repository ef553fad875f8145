# An agent that meets trouble: its first way there fails, and its second does more than predicted.
role:
  name: Courier
  state: {arrived: false, delivered: false, tired: false}
  goals: [{name: deliver, condition: delivered}]
  actions:
    - {name: drive, postcondition: arrived = true}
    - {name: walk, postcondition: arrived = true, cost: 5}
    - {name: handOver, precondition: arrived, postcondition: delivered = true}
actions:
  drive: exit 1
  walk: echo tired=true > "$SUREFOOT_REPORT"
  handOver: exit "${HAND_OVER_STATUS:-0}"
