// The heavy uses. Each throws if the server answers wrongly, or too late.

#pragma once

#include <string>
#include <vector>

#include "tests/bench/service/heavy/trial.h"

namespace surefoot::bench {

// objects.cc
void PlanWithOwnObjects(Trial& trial);
void AddToSharedObjects(Trial& trial);
void UseAMillionObjects(Trial& trial);
void AddLongNames(Trial& trial);
void UseAMillionEntries(Trial& trial);
void FillWithLongNames(Trial& trial);
void AddAnObjectToARole(Trial& trial);
void NarrowARole(Trial& trial);
void AddATooHeavyGoal(Trial& trial);

// planning.cc
void PlanALongPlan(Trial& trial);
void ThinkALongPlan(Trial& trial);
void PlanAHugeGoal(Trial& trial);
void PlanLongStrings(Trial& trial);
void GiveWideSteps(Trial& trial);
void CheckAHeavyGuard(Trial& trial);
void PlanWithLargeRoles(Trial& trial);
void CallBesideHardSearches(Trial& trial);

// watchers.cc
void StopReadingWatches(Trial& trial);
void StopWatchesInTurn(Trial& trial);

// requests.cc
void SendGzip(Trial& trial);
void SendSwollenRequests(Trial& trial);
void UpdateManyEntries(Trial& trial);
void UpdateSideBySide(Trial& trial);
void ReadSideBySide(Trial& trial);
void ReadAMiddlingInstanceSideBySide(Trial& trial);
void ReportSideBySide(Trial& trial);
void ReplayALargeState(Trial& trial);
void GetALongRun(Trial& trial);
void UseLargeRoles(Trial& trial);
void ValidateAliases(Trial& trial);
void ValidateTheLargestRole(Trial& trial);

// upkeep.cc
void CancelElsewhere(Trial& trial);
void PruneOldVersions(Trial& trial);
void FailForAMoment(Trial& trial);
void FillTheDisk(Trial& trial);

// A role with these objects of the type `thing`, a number `stock[thing]`, and a plan of one step.
std::string StockRole(const std::string& name, const std::vector<std::string>& objects = {});

}  // namespace surefoot::bench
