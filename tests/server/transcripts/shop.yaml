name: Shop
state:
  paid: false
  told: false
  approved: {initial: true, external: true}
goals:
  - {name: paid, condition: paid}
actions:
  - {name: charge, precondition: approved, postcondition: paid = true, timeout: 1m}
  - {name: tell, postcondition: told = true, idempotent: true}
