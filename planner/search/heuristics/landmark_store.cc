#include "planner/search/heuristics/landmark_store.h"

#include <algorithm>
#include <cstring>

namespace surefoot::search {
namespace {

// The places of a landmark's header. Its value takes two.
enum : uint8_t { kMemberCount, kChargeCount, kValue, kHeaderSize = kValue + 2 };
// And those of a record's.
enum : uint8_t { kParent, kStep, kFreshCount, kRecordHeaderSize };

}  // namespace

LandmarkStore::Landmark LandmarkStore::Add(int64_t value, std::span<const OperatorId> members,
                                           std::span<const int> charges) {
  const auto id = static_cast<Landmark>(landmarks_.size());
  const size_t size = kHeaderSize + members.size() + charges.size();
  int* const draft = landmarks_.Extend(size);
  draft[kMemberCount] = static_cast<int>(members.size());
  draft[kChargeCount] = static_cast<int>(charges.size());
  std::memcpy(draft + kValue, &value, sizeof(value));
  std::ranges::copy(charges, std::ranges::copy(members, draft + kHeaderSize).out);

  if (2 * count_ >= recent_.size()) {
    recent_.Extend(std::max<size_t>(3 * recent_.size(), 64));
    std::ranges::fill(recent_, kNone);
  }
  Word hash = value;
  for (OperatorId op : members) hash = hash * 33 + op;
  Landmark& twin = recent_[Mix(hash) & (recent_.size() - 1)];
  if (twin != kNone && std::equal(draft, draft + size, &landmarks_[twin])) {
    landmarks_.Shrink(size);
    return twin;
  }
  ++count_;
  return twin = id;
}

LandmarkStore::Record LandmarkStore::Remember(Record parent, OperatorId step,
                                              std::span<const Landmark> fresh) {
  const auto record = static_cast<Record>(records_.size());
  int* const entry = records_.Extend(kRecordHeaderSize + fresh.size());
  entry[kParent] = parent;
  entry[kStep] = step;
  entry[kFreshCount] = static_cast<int>(fresh.size());
  std::ranges::copy(fresh, entry + kRecordHeaderSize);
  return record;
}

int64_t LandmarkStore::Inherit(Record record, OperatorId step, std::vector<int>& costs,
                               int64_t& work) {
  used_.Clear();
  int64_t total = 0;
  while (record != kNone) {
    if (step != kNone) used_.Add(step);
    const int* const entry = &records_[record];
    for (Landmark id : std::span(entry + kRecordHeaderSize, entry[kFreshCount])) {
      const int* const header = &landmarks_[id];
      const std::span<const int> members(header + kHeaderSize, header[kMemberCount]);
      work += std::ssize(members);
      if (std::ranges::any_of(members, [&](int op) { return used_.Has(op); })) continue;
      int64_t value = 0;
      std::memcpy(&value, header + kValue, sizeof(value));
      total += value;
      if (header[kChargeCount] == 0) {
        for (int op : members) costs[op] -= static_cast<int>(value);
      } else {
        const int* charge = members.data() + members.size();
        for (int op : members) costs[op] -= *charge++;
      }
    }
    ++work;
    step = OperatorId(entry[kStep]);
    record = entry[kParent];
  }
  return total;
}

void LandmarkStore::Clear() {
  landmarks_.Clear();
  recent_.Clear();
  records_.Clear();
  count_ = 0;
}

}  // namespace surefoot::search
