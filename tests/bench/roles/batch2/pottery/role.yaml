name: Potter
description: A studio potter fills orders. A firing takes as long for one pot as for a full kiln. Costs are quarters of an hour.
types:
  form: [mug, bowl, vase]
  glaze: [celadon, tenmoku]
state:
  clay: 6
  bags: 2
  trimmings: 0
  wet[form]: 0
  dry[form]: 0
  bisque[form]: 0
  glazed[form, glaze]: 0
  finished[form, glaze]: 0
  ordered[form, glaze]: 0
  size[form]: 1
  size[bowl]: 2
  size[vase]: 3
  # Shelf space taken by wet ware, and by the loads for the two firings.
  rackUsed: 0
  rackSize: 8
  bisqueLoad: 0
  glazeLoad: 0
  kilnSize: 10
  kilnHot: false
  bucket: {type: glaze, initial: celadon}
  dips: 0
  mugMould: false
invariants:
  - clay >= 0
  - rackUsed <= rackSize
  - bisqueLoad <= kilnSize and glazeLoad <= kilnSize
goals:
  - name: ordersReady
    condition: all(finished[f, g] >= ordered[f, g] for f in form for g in glaze)
    priority: HIGH
  - {name: tidy, condition: trimmings <= 3 and not kilnHot, priority: LOW}
actions:
  - {name: wedgeClay, precondition: bags > 0, postcondition: bags -= 1; clay += 6, cost: 2}
  - {name: buyClay, precondition: bags == 0, postcondition: bags = 3, cost: 8}
  - {name: reclaimTrimmings, precondition: trimmings > 0, postcondition: clay += trimmings; trimmings = 0, cost: 3}
  - name: throw
    parameters: {f: form}
    postcondition: wet[f] += 1; clay -= size[f]; rackUsed += size[f]
    cost: 1 + size[f]
  - {name: makeMugMould, precondition: not mugMould, postcondition: mugMould = true; clay -= 1, cost: 5}
  - {name: castMugs, precondition: mugMould, postcondition: "wet[mug] += 3; clay -= 3; rackUsed += 3", cost: 2}
  - name: dryAndTrim
    description: Everything on the rack dries together, and is stacked for the bisque firing.
    precondition: rackUsed > 0
    postcondition: dry[f] += wet[f] for f in form; wet[f] = 0 for f in form; bisqueLoad += rackUsed; trimmings += floor(rackUsed / 3); rackUsed = 0
    cost: "kilnHot ? 3 : 8"
  - name: fireBisque
    precondition: bisqueLoad > 0 and not kilnHot
    postcondition: bisque[f] += dry[f] for f in form; dry[f] = 0 for f in form; bisqueLoad = 0; kilnHot = true
    cost: 12
  - {name: coolKiln, precondition: kilnHot, postcondition: kilnHot = false, cost: 4}
  - name: mixGlaze
    parameters: {g: glaze}
    precondition: dips < 8 or bucket != g
    postcondition: bucket = g; dips = 8
    cost: "bucket == g ? 2 : 4"
  - name: dip
    parameters: {f: form}
    precondition: bisque[f] > 0 and dips >= size[f] and not kilnHot
    postcondition: bisque[f] -= 1; glazed[f, bucket] += 1; dips -= size[f]; glazeLoad += size[f]
  - name: fireGlaze
    precondition: glazeLoad > 0 and not kilnHot
    postcondition: finished[f, g] += glazed[f, g] for f in form for g in glaze; glazed[f, g] = 0 for f in form for g in glaze; glazeLoad = 0; kilnHot = true
    cost: 16
