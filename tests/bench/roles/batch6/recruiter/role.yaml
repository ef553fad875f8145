name: Recruiter
description: Fills a small company's vacancies by a deadline. Costs are the recruiter's hours.
types:
  job: [developer, sales, support]
state:
  week: 1
  deadline: 8
  budget: 20
  # Interview slots that managers have left this week
  slots: 4
  slotsPerWeek: 4
  vacancies[job]: 0
  briefed[job]: false
  advertised[job]: false
  weeklyReplies[job]: 4
  weeklyReplies[developer]: 2
  weeklyReplies[support]: 6
  agencyFee[job]: 6
  agencyFee[developer]: 10
  agencyFee[support]: 4
  referrals[job]: 0
  applicants[job]: 0
  shortlisted[job]: 0
  finalists[job]: 0
  offered[job]: 0
  starting[job]: 0
  screeningTool: false
  laptops: 1
  laptopsOnOrder: 0
invariants:
  - week <= deadline
  - budget >= 0
  - slots >= 0
goals:
  - {name: staffed, condition: "all(vacancies[j] == 0 for j in job)", priority: HIGH}
  - {name: advertsDown, condition: "all(not advertised[j] for j in job)", priority: LOW}
actions:
  - name: agreeBrief
    parameters: {j: job}
    precondition: vacancies[j] > 0 and not briefed[j]
    postcondition: briefed[j] = true; slots -= 1
    cost: 2
  - name: postAdvert
    parameters: {j: job}
    precondition: briefed[j] and not advertised[j]
    postcondition: advertised[j] = true; budget -= 2
  - name: closeAdvert
    parameters: {j: job}
    precondition: advertised[j]
    postcondition: advertised[j] = false; applicants[j] = 0
  - name: screenCvs
    description: About one in two is worth meeting.
    parameters: {j: job}
    precondition: applicants[j] >= 2
    postcondition: applicants[j] -= 2; shortlisted[j] += 1
    cost: "screeningTool ? 1 : 3"
  - {name: licenseScreeningTool, precondition: not screeningTool, postcondition: screeningTool = true; budget -= 5, cost: 4}
  - name: headhunt
    parameters: {j: job}
    precondition: briefed[j]
    postcondition: shortlisted[j] += 1
    cost: 7
  - name: takeReferral
    parameters: {j: job}
    precondition: briefed[j] and referrals[j] > 0
    postcondition: referrals[j] -= 1; finalists[j] += 1; slots -= 1; budget -= 3
    cost: 2
  - name: useAgency
    parameters: {j: job}
    precondition: briefed[j]
    postcondition: finalists[j] += 1; slots -= 1; budget -= agencyFee[j]
    cost: 3
  - name: interviewPair
    parameters: {j: job}
    precondition: shortlisted[j] >= 2
    postcondition: shortlisted[j] -= 2; finalists[j] += 1; slots -= 2
    cost: 4
  - name: assessmentDay
    parameters: {j: job}
    precondition: shortlisted[j] >= 5
    postcondition: shortlisted[j] -= 5; finalists[j] += 3; slots -= 4; budget -= 2
    cost: 8
  - name: makeOffer
    parameters: {j: job}
    precondition: finalists[j] > 0 and offered[j] + starting[j] < vacancies[j]
    postcondition: finalists[j] -= 1; offered[j] += 1
    cost: 2
  - name: buyOutNotice
    parameters: {j: job}
    precondition: offered[j] > 0
    postcondition: offered[j] -= 1; starting[j] += 1; budget -= 4
  - {name: orderLaptops, postcondition: laptopsOnOrder += 2; budget -= 3}
  - {name: buyLaptopInTown, postcondition: laptops += 1; budget -= 2, cost: 2}
  - name: onboard
    parameters: {j: job}
    precondition: starting[j] > 0 and laptops > 0
    postcondition: starting[j] -= 1; vacancies[j] -= 1; laptops -= 1; slots -= 1
    cost: 2
  - name: endWeek
    description: Send the weekly report. Replies come in, and those with offers are free to start.
    postcondition: >-
      week += 1; slots = slotsPerWeek; laptops += laptopsOnOrder; laptopsOnOrder = 0;
      applicants[j] = min(12, applicants[j] + weeklyReplies[j]) for j in job if advertised[j];
      starting[j] += offered[j] for j in job; offered[j] = 0 for j in job
    cost: 3
