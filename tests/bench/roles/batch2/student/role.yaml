name: Student
description: A life-simulation character gets through the days before the exams. Costs are hours.
types:
  course: [maths, history, chemistry]
state:
  day: 1
  hour: 8
  energy: 70
  stress: 30
  fullness: 60
  money: 30
  rentDue: 0
  groceries: 1
  leftovers: 0
  coffeesToday: 0
  friendship: 1
  knowledge[course]: 0
  textbook[course]: false
  examDay[course]: 5
  passMark[course]: 40
  enrolled[course]: false
  passed[course]: false
  essayPages: 0
invariants:
  - hour <= 24
  - energy >= 0
  - fullness >= 0
  - stress <= 100
  - money >= 0
goals:
  - {name: passExams, condition: "all(passed[c] for c in course if enrolled[c])", priority: HIGH}
  - {name: essayIn, condition: essayPages == 0, priority: HIGH}
  - {name: rentPaid, condition: rentDue == 0}
  - {name: coping, condition: stress <= 60 and fullness >= 20}
actions:
  - name: attendLecture
    parameters: {c: course}
    precondition: enrolled[c] and hour >= 8 and hour <= 10 and day < examDay[c]
    postcondition: knowledge[c] = min(100, knowledge[c] + 15); hour += 2; energy -= 10; fullness -= 10
    cost: 2
  - name: study
    parameters: {c: course}
    precondition: enrolled[c] and not passed[c] and stress <= 80
    postcondition: "knowledge[c] = min(100, knowledge[c] + (textbook[c] ? 20 : 10)); hour += 2; energy -= 15; fullness -= 10; stress += 10"
    cost: 2
  - name: studyGroup
    parameters: {c: course}
    precondition: enrolled[c] and not passed[c] and friendship >= 3 and hour >= 16
    postcondition: knowledge[c] = min(100, knowledge[c] + 25); hour += 3; energy -= 15; fullness -= 15
    cost: 3
  - name: buyTextbook
    parameters: {c: course}
    precondition: enrolled[c] and not textbook[c] and hour <= 17
    postcondition: textbook[c] = true; money -= 30; hour += 1
  - name: sitExam
    parameters: {c: course}
    precondition: enrolled[c] and not passed[c] and day == examDay[c] and hour <= 14 and knowledge[c] >= passMark[c] and energy >= 40
    postcondition: passed[c] = true; hour += 3; energy -= 20; fullness -= 15; stress += 15
    cost: 3
  - name: writeEssay
    precondition: essayPages > 0 and stress <= 80
    postcondition: "essayPages = max(0, essayPages - (energy >= 60 ? 3 : 2)); hour += 2; energy -= 15; fullness -= 10; stress += 10"
    cost: 2
  - name: sleep
    precondition: hour >= 20
    postcondition: day += 1; hour = 8; energy = min(100, energy + 10 * (32 - hour) - 10 * coffeesToday); stress = max(0, stress - 15); fullness = max(0, fullness - 20); coffeesToday = 0
    cost: 32 - hour
  - {name: nap, precondition: energy <= 60, postcondition: energy += 15; hour += 1}
  - {name: coffee, precondition: coffeesToday < 2 and energy <= 75, postcondition: energy += 25; stress += 5; money -= 5; coffeesToday += 1; hour += 1}
  - {name: shop, precondition: hour <= 20 and groceries == 0, postcondition: groceries = 2; money -= 15; hour += 1}
  - {name: cook, precondition: groceries > 0, postcondition: "groceries -= 1; leftovers += 1; fullness = min(100, fullness + 50); hour += 2", cost: 2}
  - {name: reheat, precondition: leftovers > 0, postcondition: "leftovers -= 1; fullness = min(100, fullness + 50); hour += 1"}
  - {name: takeaway, postcondition: "money -= 15; fullness = min(100, fullness + 60); hour += 1"}
  - name: barShift
    precondition: hour >= 17
    postcondition: money += 50; hour += 4; energy -= 30; fullness -= 15; stress += 10
    cost: 4
  - name: tutor
    precondition: knowledge[maths] >= 60 and hour >= 12 and hour <= 18
    postcondition: money += 35; hour += 2; energy -= 15; fullness -= 10
    cost: 2
  - {name: jog, precondition: stress > 0, postcondition: "stress = max(0, stress - 15); energy -= 10; fullness -= 10; hour += 1"}
  - name: seeFriends
    precondition: hour >= 16
    postcondition: friendship = min(3, friendship + 1); stress = max(0, stress - 30); money -= 10; fullness -= 10; hour += 2
    cost: 2
  - {name: payRent, precondition: rentDue > 0, postcondition: money -= rentDue; rentDue = 0; hour += 1}
