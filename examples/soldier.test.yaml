role: soldier.yaml
tests:
  - name: heals before it reloads
    expect: {steps: [heal, reload], goals: {survive: ALREADY_HOLDS, armed: PLANNED}}

  - name: a jammed rifle
    call: think
    state: {health: 80}
    bodies:
      reload: {set: {ammo: 7}, fail: jammed}
    expect:
      rows: [ACTION_FAILED]
      failure: ACTION_FAILED
      state: {ammo: 7}
