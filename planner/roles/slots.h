#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/numeric/int128.h"
#include "absl/status/statusor.h"
#include "planner/base/lists.h"
#include "planner/expressions/object_table.h"

namespace surefoot {

using Arguments = absl::InlinedVector<ObjectId, 4>;

// A place for one value: a plain variable, or one entry of a keyed variable. It is made of the
// variable and the ids of the keys, so it means the same whatever other objects there are.
// Plain variables sort first; then come the entries, by variable.
class Slot {
 public:
  Slot() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a plain variable is its own slot.
  Slot(VariableId variable) : head_(variable) {}

  VariableId variable() const { return static_cast<VariableId>(head_ & ~kEntryFlag); }
  bool is_entry() const { return (head_ & kEntryFlag) != 0; }

  // Equal for a few entries whose last keys are neighbours, as those tend to change together.
  size_t NeighbourhoodHash() const {
    constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
    const uint64_t mixed = ((uint64_t{head_} << 32 | high_keys_) + (low_keys_ >> 3)) * kMixer;
    return (mixed ^ mixed >> 32) * kMixer >> 32;
  }

  auto operator<=>(const Slot&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Slot& slot) {
    return Hash::combine(std::move(hash), uint64_t{slot.head_} << 32 | slot.high_keys_,
                         slot.low_keys_);
  }

 private:
  friend class SlotLayout;
  static constexpr uint32_t kEntryFlag = uint32_t{1} << 31;

  Slot(VariableId variable, absl::uint128 keys)
      : head_(variable | kEntryFlag),
        high_keys_(static_cast<uint32_t>(absl::Uint128High64(keys))),
        low_keys_(absl::Uint128Low64(keys)) {}
  absl::uint128 keys() const { return absl::MakeUint128(high_keys_, low_keys_); }

  uint32_t head_ = 0;
  uint32_t high_keys_ = 0;
  uint64_t low_keys_ = 0;
};

// How each variable's keys share the bits of a slot. Each key has a field, which is fixed for the
// role, and has room for a million objects unless the variable has five keys or more.
//
// An entry with a key that does not fit its field *spills*. It is then numbered among all the
// entries of the first generation of the object table that has its keys. Later objects change
// neither form.
class SlotLayout {
 public:
  // `objects` are the role's. The error is as MakeRoom's.
  static absl::StatusOr<SlotLayout> Create(const Vocabulary& vocabulary, ObjectTable& objects);

  // Sees that there is a slot for every entry with these objects. There is one at least while no
  // variable has over 2^63 entries. The error is RESOURCE_EXHAUSTED.
  absl::Status MakeRoom(const Vocabulary& vocabulary, ObjectTable& objects) const;

  // Requires one object of the right type for each key.
  Slot SlotOf(VariableId variable, std::span<const ObjectId> keys,
              const ObjectTable& objects) const {
    if (keys.empty()) return variable;
    const Field* field = fields_[variable].data();
    absl::uint128 bits = 0;
    for (const ObjectId key : keys) {
      if (objects.PositionOf(key) >= field->positions)
        return SpilledSlotOf(variable, keys, objects);
      const int64_t subtype = objects.RankOf(key) - field->first_rank;
      bits = bits << field->width() | (subtype << field->position_bits | objects.PositionOf(key));
      ++field;
    }
    return {variable, bits};
  }
  Arguments KeysOf(Slot slot, const ObjectTable& objects) const;

  friend size_t HeapBytesOf(const SlotLayout& layout) { return HeapBytes(layout.fields_); }

 private:
  // One key's bits: which of the key's subtypes the object has, and then its position there.
  struct Field {
    int width() const { return subtype_bits + position_bits; }

    int first_rank = 0;
    int end_rank = 0;
    int subtype_bits = 0;
    int position_bits = 0;
    int positions = 0;  // That it has room for.
  };

  Slot SpilledSlotOf(VariableId variable, std::span<const ObjectId> keys,
                     const ObjectTable& objects) const;
  Arguments SpilledKeysOf(Slot slot, const ObjectTable& objects) const;

  Lists<Field> fields_;  // By variable.
};

}  // namespace surefoot
