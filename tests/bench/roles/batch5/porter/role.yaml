name: HospitalPorter
description: A porter works through the job list on two floors. Costs are minutes.
types:
  place: [lodge, lobby, emergency, xray, pharmacy, pathology, landing, wardA, wardB, lounge]
  patient: [bed1, bed2, bed3, bed4]
state:
  at[place]: false
  at[lodge]: true
  corridor[place, place]: 0
  corridor[lodge, lobby]: 1
  corridor[lobby, lodge]: 1
  corridor[lobby, emergency]: 3
  corridor[emergency, lobby]: 3
  corridor[emergency, xray]: 2
  corridor[xray, emergency]: 2
  corridor[lobby, xray]: 4
  corridor[xray, lobby]: 4
  corridor[lobby, pharmacy]: 2
  corridor[pharmacy, lobby]: 2
  corridor[pharmacy, pathology]: 2
  corridor[pathology, pharmacy]: 2
  corridor[lobby, lounge]: 2
  corridor[lounge, lobby]: 2
  corridor[landing, wardA]: 2
  corridor[wardA, landing]: 2
  corridor[landing, wardB]: 3
  corridor[wardB, landing]: 3
  corridor[wardA, wardB]: 2
  corridor[wardB, wardA]: 2
  shaft[place, place]: false
  shaft[lobby, landing]: true
  shaft[landing, lobby]: true
  handWash[place]: false
  handWash[lodge]: true
  handWash[emergency]: true
  handWash[wardB]: true
  chairAt[place]: false
  chairAt[lodge]: true
  pushing: false
  occupied: false
  chairClean: true
  oxygen: 0
  patientAt[patient, place]: false
  seated[patient]: false
  boundFor[patient, place]: false
  needsXray[patient]: false
  onOxygen[patient]: false
  infectious[patient]: false
  samples[place]: 0
  samplesCarried: 0
  drugsDue[place]: 0
  drugsCarried: 0
invariants:
  - samplesCarried + drugsCarried <= 3
goals:
  - {name: imaged, condition: "all(not needsXray[p] for p in patient)", priority: HIGH}
  - {name: patientsPlaced, condition: "all(patientAt[p, r] for p in patient for r in place if boundFor[p, r])", priority: HIGH}
  - {name: samplesIn, condition: "samplesCarried == 0 and all(samples[r] == 0 for r in place)"}
  - {name: drugsOut, condition: "all(drugsDue[r] == 0 for r in place)"}
  - {name: chairFit, condition: chairClean, priority: LOW}
actions:
  - name: walk
    parameters: {a: place, b: place}
    precondition: at[a] and corridor[a, b] > 0
    postcondition: at[a] = false; at[b] = true
    cost: "corridor[a, b] + (occupied ? 1 : 0)"
  - name: takeLift
    parameters: {a: place, b: place}
    precondition: at[a] and shaft[a, b]
    postcondition: at[a] = false; at[b] = true
    cost: 5
  - name: takeStairs
    parameters: {a: place, b: place}
    precondition: at[a] and shaft[a, b] and not pushing
    postcondition: at[a] = false; at[b] = true
    cost: 2
  - name: takeChair
    parameters: {r: place}
    precondition: at[r] and chairAt[r]
    postcondition: chairAt[r] = false; pushing = true
  - name: parkChair
    parameters: {r: place}
    precondition: at[r] and pushing and not occupied
    postcondition: chairAt[r] = true; pushing = false
  - name: wipeChair
    parameters: {r: place}
    precondition: at[r] and handWash[r] and pushing and not occupied and not chairClean
    postcondition: chairClean = true
    cost: 4
  - name: fitCylinder
    description: A cylinder lasts two journeys.
    precondition: at[lodge] and pushing and oxygen < 2
    postcondition: oxygen = 2
    cost: 3
  - name: seat
    parameters: {p: patient, r: place}
    precondition: at[r] and patientAt[p, r] and pushing and not occupied and chairClean and (oxygen > 0 or not onOxygen[p])
    postcondition: >-
      patientAt[p, r] = false; seated[p] = true; occupied = true;
      oxygen -= 1 if onOxygen[p]; chairClean = false if infectious[p]
    cost: 2
  - name: handOver
    parameters: {p: patient, r: place}
    precondition: at[r] and seated[p] and boundFor[p, r]
    postcondition: patientAt[p, r] = true; seated[p] = false; occupied = false
    cost: 2
  - name: waitForXray
    parameters: {p: patient}
    precondition: at[xray] and seated[p] and needsXray[p]
    postcondition: needsXray[p] = false
    cost: 6
  - name: collectSample
    parameters: {r: place}
    precondition: at[r] and samples[r] > 0
    postcondition: samples[r] -= 1; samplesCarried += 1
  - {name: bookInSamples, precondition: "at[pathology] and samplesCarried > 0 and not occupied", postcondition: samplesCarried = 0, cost: 2}
  - name: sendByTube
    description: The air tube in Emergency takes one sample at a time.
    precondition: at[emergency] and samplesCarried > 0
    postcondition: samplesCarried -= 1
    cost: 3
  - {name: signForDrugs, precondition: "at[pharmacy] and not occupied", postcondition: drugsCarried += 1}
  - name: deliverDrugs
    parameters: {r: place}
    precondition: at[r] and drugsDue[r] > 0 and drugsCarried > 0
    postcondition: drugsDue[r] -= 1; drugsCarried -= 1
