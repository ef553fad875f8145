#include "planner/roles/slots.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "absl/strings/str_cat.h"

namespace surefoot {
namespace {

int BitsToTellApart(int count) {
  return count <= 1 ? 0 : static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1)));
}

absl::Status TooManyKeys(const Variable& variable) {
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(variable.name),
                   " has too many keys for this many objects; give it fewer, or narrower types"));
}

}  // namespace

absl::StatusOr<SlotLayout> SlotLayout::Create(const Vocabulary& vocabulary,
                                              const ObjectTable& objects) {
  const std::vector<int> positions = objects.MostPositions();
  SlotLayout layout;
  std::vector<Field> fields;
  for (const Variable& variable : vocabulary.variables) {
    fields.clear();
    int spare = Slot::kKeyBits;
    for (const ObjectTypeId type : variable.keys) {
      fields.push_back(
          {.first_rank = objects.FirstRank(type),
           .subtype_bits = BitsToTellApart(objects.EndRank(type) - objects.FirstRank(type)),
           .position_bits = BitsToTellApart(positions[type])});
      spare -= fields.back().width();
    }
    if (spare < 0) return TooManyKeys(variable);
    // What the role's own objects do not need goes to the keys with the least room.
    for (; spare > 0 && !fields.empty(); --spare) {
      Field& tightest = *std::ranges::min_element(fields, {}, &Field::position_bits);
      if (tightest.position_bits == objects.position_bits()) break;
      ++tightest.position_bits;
    }
    layout.fields_.Append(fields);
  }
  return layout;
}

absl::Status SlotLayout::CheckRoom(const Vocabulary& vocabulary, const ObjectTable& objects) const {
  const std::vector<int> positions = objects.MostPositions();
  for (VariableId id = 0; id < fields_.size(); ++id) {
    const Variable& variable = vocabulary.variables[id];
    for (size_t i = 0; i < variable.keys.size(); ++i) {
      const int needed = BitsToTellApart(positions[variable.keys[i]]);
      if (needed > fields_[id][i].position_bits) return TooManyKeys(variable);
    }
  }
  return absl::OkStatus();
}

Arguments SlotLayout::KeysOf(Slot slot, const ObjectTable& objects) const {
  if (!slot.is_entry()) return {};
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
