#include "planner/analysis/detail_allowance.h"

#include <string>
#include <utility>

#include "planner/roles/value_messages.h"

namespace surefoot {

bool DetailAllowance::Take(size_t bytes) {
  constexpr size_t kTagAndLengthBytes = 2;
  bytes += kTagAndLengthBytes;
  spent_ = spent_ || bytes > left_;
  if (!spent_) left_ -= bytes;
  return !spent_;
}

void DetailAllowance::WritePrediction(const Changes& changes, const World& world, v1::Step& step) {
  constexpr size_t kEntryBytes = 16;  // The framing of a key and a value, and a number.
  for (const auto& [slot, value] : changes) {
    std::string name = world.SlotName(slot);
    if (!Take(kEntryBytes + name.size() + (value.is_string() ? value.as_string().size() : 0))) {
      return step.clear_predicted();
    }
    (*step.mutable_predicted())[std::move(name)] = ToMessage(value);
  }
}

}  // namespace surefoot
