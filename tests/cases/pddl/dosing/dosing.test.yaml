role: domain.pddl
problem: three-doses.pddl
tests:
  - {name: 0.3 covers three doses of 0.1, expect: {steps: [dose, dose, dose], state: {flask: 0}}}
  - {name: and their guards agree, call: think, expect: {steps: [dose, dose, dose], success: true}}
---
role: domain.pddl
problem: fill.pddl
tests:
  - {name: ten tenths are 1, expect: {cost: 10, optimal: true}}
  - {name: also in a run, call: think, expect: {success: true, state: {doses: 10, beaker: 1}}}
