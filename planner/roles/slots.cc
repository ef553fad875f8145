#include "planner/roles/slots.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/limits.h"

namespace surefoot {
namespace {

// A slot has 96 bits for its keys. The highest says that the entry has spilled, and its generation
// and number then share the others. 2^63 entries take 82 bits at most, when every key has five
// objects and so room for eight.
constexpr int kFieldBits = 95;
constexpr int kNumberBits = 83;
constexpr size_t kMostGenerations = size_t{1} << (kFieldBits - kNumberBits);

int BitsToTellApart(int count) {
  return count <= 1 ? 0 : static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1)));
}

absl::Status TooManyKeys(const Variable& variable) {
  return absl::ResourceExhaustedError(
      absl::StrCat(Quoted(variable.name),
                   " has too many keys for this many objects; give it fewer, or narrower types"));
}

}  // namespace

absl::StatusOr<SlotLayout> SlotLayout::Create(const Vocabulary& vocabulary, ObjectTable& objects) {
  const std::vector<int> positions = objects.MostPositions();
  SlotLayout layout;
  std::vector<Field> fields;
  for (const Variable& variable : vocabulary.variables) {
    fields.clear();
    int spare = kFieldBits;
    for (const ObjectTypeId type : variable.keys) {
      fields.push_back(
          {.first_rank = objects.FirstRank(type),
           .end_rank = objects.EndRank(type),
           .subtype_bits = BitsToTellApart(objects.EndRank(type) - objects.FirstRank(type)),
           .position_bits = BitsToTellApart(positions[type])});
      spare -= fields.back().width();
    }
    // What the role's own objects do not need goes to the keys with the least room.
    for (; spare > 0 && !fields.empty(); --spare) {
      Field& tightest = *std::ranges::min_element(fields, {}, &Field::position_bits);
      if (tightest.position_bits >= BitsToTellApart(kMaxObjects)) break;
      ++tightest.position_bits;
    }
    for (Field& field : fields) field.positions = spare < 0 ? 0 : 1 << field.position_bits;
    layout.fields_.Append(fields);
  }
  SUREFOOT_TRY(layout.MakeRoom(vocabulary, objects));
  return layout;
}

absl::Status SlotLayout::MakeRoom(const Vocabulary& vocabulary, ObjectTable& objects) const {
  const std::vector<int> positions = objects.MostPositions();
  for (VariableId id = 0; id < fields_.size(); ++id) {
    const Variable& variable = vocabulary.variables[id];
    const auto fits = [&](ObjectTypeId key, const Field& field) {
      return positions[key] <= field.positions;
    };
    if (std::ranges::equal(variable.keys, fields_[id], fits)) continue;
    objects.AddGeneration();
    const ObjectTable::Generation& starts = *objects.generations().back();
    double entries = 1;
    for (const Field& field : fields_[id]) {
      entries *= starts[field.end_rank] - starts[field.first_rank];
    }
    const bool numbered = entries < std::ldexp(1, kNumberBits);
    if (!numbered || objects.generations().size() > kMostGenerations) return TooManyKeys(variable);
  }
  return absl::OkStatus();
}

Slot SlotLayout::SpilledSlotOf(VariableId variable, std::span<const ObjectId> keys,
                               const ObjectTable& objects) const {
  const auto lacks_a_key = [&](const CopyOnWrite<ObjectTable::Generation>& starts) {
    return std::ranges::any_of(keys, [&](ObjectId key) {
      const int rank = objects.RankOf(key);
      return objects.PositionOf(key) >= (*starts)[rank + 1] - (*starts)[rank];
    });
  };
  const auto generation = std::ranges::partition_point(objects.generations(), lacks_a_key);
  const ObjectTable::Generation& starts = **generation;
  absl::uint128 number = 0;
  for (const Field* field = fields_[variable].data(); const ObjectId key : keys) {
    const int first = starts[field->first_rank];
    const int digit = starts[objects.RankOf(key)] + objects.PositionOf(key) - first;
    number = number * (starts[field->end_rank] - first) + digit;
    ++field;
  }
  const absl::uint128 head = kMostGenerations + (generation - objects.generations().begin());
  return {variable, head << kNumberBits | number};
}

Arguments SlotLayout::SpilledKeysOf(Slot slot, const ObjectTable& objects) const {
  const size_t generation = absl::Uint128Low64(slot.keys() >> kNumberBits) - kMostGenerations;
  const ObjectTable::Generation& starts = *objects.generations()[generation];
  const std::span<const Field> fields = fields_[slot.variable()];
  Arguments keys(fields.size());
  absl::uint128 number = slot.keys() & ((absl::uint128(1) << kNumberBits) - 1);
  for (size_t i = fields.size(); i-- > 0;) {
    const int first = starts[fields[i].first_rank];
    const int span = starts[fields[i].end_rank] - first;
    const int place = first + static_cast<int>(number % span);
    number /= span;
    const int rank = static_cast<int>(std::ranges::upper_bound(starts, place) - starts.begin()) - 1;
    keys[i] = objects.IdOf(rank, place - starts[rank]);
  }
  return keys;
}

Arguments SlotLayout::KeysOf(Slot slot, const ObjectTable& objects) const {
  if (!slot.is_entry()) return {};
  if ((slot.keys() >> kFieldBits) != 0) return SpilledKeysOf(slot, objects);
  const std::span<const Field> fields = fields_[slot.variable()];
  Arguments keys(fields.size());
  absl::uint128 bits = slot.keys();
  const auto take = [&bits](int count) {
    const auto taken = static_cast<int>(absl::Uint128Low64(bits) & ((uint64_t{1} << count) - 1));
    bits >>= count;
    return taken;
  };
  for (size_t i = fields.size(); i-- > 0;) {
    const int position = take(fields[i].position_bits);
    keys[i] = objects.IdOf(fields[i].first_rank + take(fields[i].subtype_bits), position);
  }
  return keys;
}

}  // namespace surefoot
