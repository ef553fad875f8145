name: Creamery
description: Runs the vats and the filling line of a small dairy. Costs are minutes, and volumes are in hundreds of litres.
types:
  vat: [small, middle, large]
  product: [milk, yoghurt, fruitYoghurt, kefir]
state:
  silo: 10
  tankersDue: 2
  starter: 1
  fruit: 4
  caustic: 3
  capacity[vat]: 4
  capacity[small]: 2
  capacity[large]: 6
  volume[vat]: 0
  phase[vat]: {values: [clean, raw, pasteurised, cultured, ready, dirty], initial: clean}
  holds[vat]: {type: product, initial: milk}
  lineSetFor: {type: product, initial: milk}
  lineClean: true
  # A product may follow a lower-ranked one down the line without a wash.
  rank[product]: 0
  rank[yoghurt]: 1
  rank[fruitYoghurt]: 2
  rank[kefir]: 3
  packed[product]: 0
  ordered[product]: 0
  coldRoom: 0
  coldRoomSize: 10
invariants:
  - coldRoom <= coldRoomSize
  - silo >= 0 and silo <= 14
goals:
  - {name: ordersPacked, condition: "all(packed[p] >= ordered[p] for p in product)", priority: HIGH}
  - {name: washedDown, condition: 'lineClean and all(phase[v] == "clean" for v in vat)'}
actions:
  - {name: receiveTanker, precondition: tankersDue > 0, postcondition: tankersDue -= 1; silo += 8, cost: 20}
  - name: pumpIn
    parameters: {v: vat}
    precondition: phase[v] in ["clean", "raw"] and volume[v] + 2 <= capacity[v]
    postcondition: phase[v] = "raw"; volume[v] += 2; silo -= 2
    cost: 5
  - name: pasteurise
    parameters: {v: vat}
    precondition: phase[v] == "raw"
    postcondition: phase[v] = "pasteurised"
    cost: 10 + 2.5 * capacity[v]
  - name: chill
    parameters: {v: vat}
    precondition: phase[v] == "pasteurised"
    postcondition: phase[v] = "ready"
    cost: 10
  - {name: growStarter, precondition: starter == 0, postcondition: starter = 2; silo -= 1, cost: 25}
  - name: inoculate
    parameters: {v: vat, p: product}
    precondition: phase[v] == "pasteurised" and p in [yoghurt, kefir] and starter > 0
    postcondition: phase[v] = "cultured"; holds[v] = p; starter -= 1
    cost: 5
  - name: incubate
    description: All cultured vats set at once.
    precondition: any(phase[v] == "cultured" for v in vat)
    postcondition: phase[v] = "ready" for v in vat if phase[v] == "cultured"
    cost: 60
  - name: stirInFruit
    parameters: {v: vat}
    precondition: phase[v] == "ready" and holds[v] == yoghurt and fruit >= volume[v]
    postcondition: holds[v] = fruitYoghurt; fruit -= volume[v]
    cost: 10
  - {name: cookFruit, precondition: fruit < 6, postcondition: fruit += 4, cost: 15}
  - name: changeLine
    parameters: {p: product}
    precondition: p != lineSetFor and (lineClean or rank[p] > rank[lineSetFor] and lineSetFor != fruitYoghurt)
    postcondition: lineSetFor = p
    cost: 10
  - name: fill
    parameters: {v: vat}
    precondition: phase[v] == "ready" and holds[v] == lineSetFor
    postcondition: volume[v] -= 2; packed[lineSetFor] += 2; coldRoom += 2; lineClean = false; phase[v] = "dirty" if volume[v] == 2
    cost: 10
  - name: dump
    parameters: {v: vat}
    precondition: volume[v] > 0
    postcondition: volume[v] = 0; phase[v] = "dirty"
    cost: 5
  - name: washVat
    parameters: {v: vat}
    precondition: phase[v] == "dirty" and caustic > 0
    postcondition: phase[v] = "clean"; holds[v] = milk; caustic -= 1
    cost: "holds[v] == milk ? 10 : 20"
  - {name: washLine, precondition: not lineClean and caustic > 0, postcondition: lineClean = true; caustic -= 1, cost: 25}
  - {name: mixCaustic, precondition: caustic < 4, postcondition: caustic = 4, cost: 10}
  - {name: loadLorry, precondition: coldRoom > 0, postcondition: coldRoom = 0, cost: 15}
