// What each goal of a plan gains from outside, in a role where external variables can be set.

#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "planner/planning/reformulation.h"

namespace surefoot::search {

class OutsideHelp {
 public:
  // `problem` is solved, and must outlive this.
  explicit OutsideHelp(const Reformulation& problem);

  // The slots that values from outside fill in for one of the request's goals, if it is kept.
  std::vector<Slot> For(int goal, Budget& budget) const;

 private:
  struct Arrival {
    CallId call;
    Slot slot;
  };

  std::vector<Slot> ByObjects(const Goal& goal) const;
  std::vector<Slot> ByRelevance(int goal, Budget& budget) const;

  const Reformulation& problem_;
  std::vector<int> kept_as_;  // By the request's goal: its own number, or kNone if it is not kept.
  std::vector<Arrival> arrivals_;
  absl::flat_hash_map<ObjectId, std::vector<Slot>> entries_of_;
  std::vector<Slot> unkeyed_;
};

}  // namespace surefoot::search
