#pragma once

#include <vector>

#include "planner/semantics/state.h"

namespace surefoot {

// Objects and slots are numbered within a world. This translates from one world to another of the
// same role that has all its objects, and more.
class Renumbering {
 public:
  Renumbering(const World& from, const World& to) : from_(from), to_(to) {}

  Slot operator()(Slot slot) const {
    Arguments keys = from_.KeysOf(slot);
    Apply(keys);
    return to_.SlotOf(slot.variable(), keys);
  }

  void Apply(Call& call) const { Apply(call.arguments); }

  void Apply(Changes& changes) const {
    for (Change& change : changes) change.slot = (*this)(change.slot);
  }

  void Apply(std::vector<Call>& calls) const {
    for (Call& call : calls) Apply(call);
  }

 private:
  void Apply(Arguments& objects) const {
    for (ObjectId& object : objects) object = to_.objects().Find(from_.ObjectName(object));
  }

  const World& from_;
  const World& to_;
};

}  // namespace surefoot
