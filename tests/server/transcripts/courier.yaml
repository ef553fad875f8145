# `pack` and `log` are unguarded, and `drive` is guarded.
name: Courier
state: {packed: false, delivered: false, logged: false}
goals:
  - {name: delivered, condition: delivered, priority: HIGH}
  - {name: logged, condition: logged, priority: LOW}
actions:
  - {name: pack, postcondition: packed = true}
  - {name: drive, precondition: packed, postcondition: delivered = true}
  - {name: log, postcondition: logged = true}
