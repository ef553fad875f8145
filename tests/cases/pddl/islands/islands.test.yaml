role: domain.pddl
problem: problem.pddl
tests:
  - name: total-cost needs no declaration
    expect: {steps: ["ferry(north, middle)", "ferry(middle, south)"], cost: 5}
