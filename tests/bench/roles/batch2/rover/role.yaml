name: SurveyRover
description: A planetary rover images and samples targets on a grid and sends the results home. Costs are tens of minutes.
types:
  target: [dune, outcrop, crater, vein, boulder, delta]
state:
  x: 0
  y: 0
  battery: 30
  batterySize: 40
  dusty: false
  memory: 0
  memorySize: 8
  arm: {values: [stowed, brush, drill], initial: stowed}
  mastCalibrated: false
  tubesAboard: 0
  # Soft sand lies east of this column.
  sandFrom: 4
  tx[target]: 0
  ty[target]: 0
  tx[dune]: 5
  tx[outcrop]: 2
  tx[crater]: 1
  tx[vein]: 3
  tx[boulder]: 6
  tx[delta]: 4
  ty[dune]: 1
  ty[outcrop]: 1
  ty[crater]: 4
  ty[vein]: 3
  ty[boulder]: 4
  ty[delta]: 5
  wantImage[target]: false
  wantSpectrum[target]: false
  wantCore[target]: false
  brushed[target]: false
invariants:
  - battery >= 4
  - memory <= memorySize
  - x >= 0 and x <= 6 and y >= 0 and y <= 5
goals:
  - name: science
    condition: all(not wantImage[t] and not wantSpectrum[t] and not wantCore[t] for t in target)
    priority: HIGH
  - {name: dataHome, condition: memory == 0}
  - {name: tubesCached, condition: tubesAboard == 0}
  - {name: safeForNight, condition: battery >= 12 and arm == "stowed", priority: CRITICAL}
actions:
  - {name: driveNorth, precondition: arm == "stowed", postcondition: "y += 1; battery -= x > sandFrom ? 3 : 2", cost: "x > sandFrom ? 4 : 2"}
  - {name: driveSouth, precondition: arm == "stowed", postcondition: "y -= 1; battery -= x > sandFrom ? 2 : 1", cost: "x > sandFrom ? 4 : 2"}
  - {name: driveEast, precondition: arm == "stowed", postcondition: "x += 1; battery -= x > sandFrom ? 3 : 2", cost: "x > sandFrom ? 4 : 2"}
  - {name: driveWest, precondition: arm == "stowed", postcondition: "x -= 1; battery -= x > sandFrom ? 3 : 2", cost: "x > sandFrom ? 4 : 2"}
  - name: sunbathe
    description: The northern rows lie in the shadow of the ridge.
    precondition: battery < batterySize
    postcondition: "battery = min(batterySize, battery + (y >= 4 ? 6 : 14) - (dusty ? 4 : 0))"
    cost: 6
  - {name: shakePanels, precondition: dusty and arm == "stowed", postcondition: dusty = false; battery -= 3, cost: 3}
  - {name: calibrateMast, precondition: not mastCalibrated and not dusty, postcondition: mastCalibrated = true; battery -= 1, cost: 2}
  - name: photograph
    parameters: {t: target}
    precondition: wantImage[t] and mastCalibrated and abs(tx[t] - x) + abs(ty[t] - y) <= 2
    postcondition: wantImage[t] = false; memory += 3; battery -= 1
    cost: 1 + abs(tx[t] - x) + abs(ty[t] - y)
  - {name: selectBrush, precondition: arm != "brush", postcondition: arm = "brush"; battery -= 1}
  - {name: selectDrill, precondition: arm != "drill", postcondition: arm = "drill"; battery -= 1, cost: 2}
  - {name: stowArm, precondition: arm != "stowed", postcondition: arm = "stowed"}
  - name: brushRock
    parameters: {t: target}
    precondition: x == tx[t] and y == ty[t] and arm == "brush" and not brushed[t]
    postcondition: brushed[t] = true; battery -= 2
    cost: 2
  - name: takeSpectrum
    parameters: {t: target}
    precondition: wantSpectrum[t] and x == tx[t] and y == ty[t] and brushed[t]
    postcondition: wantSpectrum[t] = false; memory += 2; battery -= 3
    cost: 3
  - name: drillCore
    parameters: {t: target}
    precondition: wantCore[t] and not wantImage[t] and x == tx[t] and y == ty[t] and arm == "drill" and tubesAboard < 2
    postcondition: wantCore[t] = false; tubesAboard += 1; battery -= 8; dusty = true; mastCalibrated = false
    cost: 5
  - {name: cacheTubes, precondition: x == 3 and y == 0 and tubesAboard > 0, postcondition: tubesAboard = 0; battery -= 1, cost: 2}
  - {name: sendLowGain, precondition: memory > 0, postcondition: "memory = max(0, memory - 2); battery -= 2", cost: 4}
  - name: relayViaLander
    precondition: memory > 0 and abs(x - 3) + y <= 2
    postcondition: memory = 0; battery -= 2
    cost: 2
