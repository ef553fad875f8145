name: TouringBand
description: A band in a management game builds a following on the road. Costs are days.
types:
  city: [leeds, york, manchester, liverpool, sheffield, birmingham, london]
state:
  at: {type: city, initial: leeds}
  cash: 100
  fans: 0
  morale: 6
  songs: 3
  shirts: 0
  demo: false
  album: false
  ownRig: false
  agent: false
  cashWanted: 0
  fansWanted: 100
  road[city, city]: false
  road[leeds, york]: true
  road[york, leeds]: true
  road[leeds, manchester]: true
  road[manchester, leeds]: true
  road[leeds, sheffield]: true
  road[sheffield, leeds]: true
  road[manchester, liverpool]: true
  road[liverpool, manchester]: true
  road[manchester, sheffield]: true
  road[sheffield, manchester]: true
  road[manchester, birmingham]: true
  road[birmingham, manchester]: true
  road[sheffield, birmingham]: true
  road[birmingham, sheffield]: true
  road[birmingham, london]: true
  road[london, birmingham]: true
  crowd[city]: 20
  crowd[york]: 10
  crowd[manchester]: 40
  crowd[liverpool]: 30
  crowd[birmingham]: 40
  crowd[london]: 80
  studio[city]: false
  studio[sheffield]: true
  studio[london]: true
  pubPlayed[city]: false
  clubBooked[city]: false
  clubPlayed[city]: false
  festivalPlayed: false
invariants:
  - cash >= 0
  - morale >= 1
goals:
  - {name: following, condition: fans >= fansWanted, priority: HIGH}
  - {name: solvent, condition: cash >= cashWanted}
  - {name: homeHappy, condition: at == leeds and morale >= 4, priority: LOW}
actions:
  - {name: drive, parameters: {to: city}, precondition: "road[at, to]", postcondition: at = to; cash -= 20, cost: 0.5}
  - {name: busk, postcondition: cash += 20; morale -= 1}
  - name: playPub
    precondition: not pubPlayed[at]
    postcondition: "pubPlayed[at] = true; fans += crowd[at]; cash += ownRig ? 70 : 40; morale -= 1"
  - name: bookClub
    parameters: {c: city}
    precondition: demo and not clubBooked[c] and fans >= 4 * crowd[c] and (at == c or agent)
    postcondition: clubBooked[c] = true
    cost: "agent ? 0.5 : 2"
  - name: playClub
    precondition: clubBooked[at] and not clubPlayed[at] and songs >= 5
    postcondition: "clubPlayed[at] = true; fans += crowd[at] * (album ? 4 : 2); cash += 3 * crowd[at] + 10 * min(shirts, 10); shirts = max(0, shirts - 10); morale -= 2"
  - name: playFestival
    precondition: at == liverpool and album and fans >= 600 and not festivalPlayed
    postcondition: festivalPlayed = true; fans += 300; cash += 300 + 10 * shirts; shirts = 0; morale = min(8, morale + 2)
    cost: 2
  - {name: writeSong, precondition: songs < 8 and morale >= 3, postcondition: songs += 1, cost: "at == leeds ? 1 : 2"}
  - {name: recordDemo, precondition: "studio[at] and not demo", postcondition: demo = true; cash -= 120; morale -= 1, cost: 2}
  - {name: recordAlbum, precondition: "studio[at] and songs >= 8 and not album", postcondition: album = true; cash -= 400; morale -= 3, cost: 4}
  - {name: radioSession, precondition: at == manchester and demo and fans < 300, postcondition: fans += 30; morale -= 1, cost: 1.5}
  - {name: printShirts, precondition: (at == leeds or at == birmingham) and shirts <= 10, postcondition: shirts += 20; cash -= 80, cost: 0.5}
  - {name: buyRig, precondition: at == manchester and not ownRig, postcondition: ownRig = true; cash -= 100, cost: 0.5}
  - {name: signAgent, precondition: not agent and fans >= 150 and (at == manchester or at == london), postcondition: agent = true; cash -= 100}
  - {name: restAtHome, precondition: at == leeds and morale < 8, postcondition: "morale = min(8, morale + 4)"}
  - {name: hotelNight, precondition: at != leeds and morale < 8, postcondition: "morale = min(8, morale + 3); cash -= 40"}
