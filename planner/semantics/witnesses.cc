#include "planner/semantics/witnesses.h"

#include <algorithm>

#include "planner/base/lists.h"

namespace surefoot {
namespace {

constexpr int64_t kWorkPerIndexedEntry = 4;

size_t TotalSize(std::span<const std::span<const ObjectId>> lists) {
  size_t size = 0;
  for (const std::span<const ObjectId> list : lists) size += list.size();
  return size;
}

bool IsZero(const Expression& node) {
  return node.op == Op::kConstant && node.constant.known() && node.constant.as_number() == 0;
}

}  // namespace

bool IsSparse(const Variable& variable) {
  return !variable.keys.empty() && variable.initial == Value::Bool(false);
}

WitnessFinder::WitnessFinder(const State& state, std::span<const Change> changes,
                             absl::FunctionRef<bool(VariableId)> usable) {
  const std::vector<Variable>& variables = state.world().role().vocabulary.variables;
  relations_.resize(variables.size());
  for (VariableId id = 0; id < std::ssize(variables); ++id) {
    relations_[id].is_usable = IsSparse(variables[id]) && usable(id);
  }
  const auto add = [&](Slot slot, const Value& value) {
    Relation& relation = relations_[slot.variable()];
    if (relation.is_usable && value != Value::Bool(false)) relation.slots.push_back(slot);
  };
  state.ForEachEntry(add);
  for (const auto& [slot, value] : changes) add(slot, value);
}

std::optional<std::vector<ObjectId>> WitnessFinder::Find(const Expression& quantifier,
                                                         std::span<const ObjectId> bound,
                                                         const World& world) {
  const std::optional<Union> lists =
      Exceptions(quantifier.operands[0], quantifier.op == Op::kAll, {bound, world});
  if (!lists) return std::nullopt;
  std::vector<ObjectId> objects;
  for (const std::span<const ObjectId> list : *lists) {
    objects.insert(objects.end(), list.begin(), list.end());
  }
  work_ += std::ssize(objects);
  if (lists->size() > 1) SortUnique(objects);
  const ObjectTable& table = world.objects();
  std::erase_if(objects, [&](ObjectId one) { return !table.Has(quantifier.index, one); });
  // Doubles must add up in the same order as without the index.
  std::ranges::sort(objects, {}, [&](ObjectId one) {
    return std::pair(table.RankOf(one), table.PositionOf(one));
  });
  return objects;
}

// The objects for which the node may be other than `usual`. For a number, false stands for 0.
std::optional<WitnessFinder::Union> WitnessFinder::Exceptions(const Expression& node, bool usual,
                                                              const Question& question) {
  ++work_;
  if (node.op == Op::kVariable) return usual ? std::nullopt : LookUp(node, question);
  if (node.op == Op::kNot) return Exceptions(node.operands[0], !usual, question);
  const bool is_filtered_number =
      node.op == Op::kConditional && IsNumber(node.type) && IsZero(node.operands[2]);
  if (is_filtered_number || node.op == Op::kSum || node.op == (usual ? Op::kAll : Op::kAny)) {
    return Exceptions(node.operands[0], usual, question);
  }
  if (node.op != Op::kAnd && node.op != Op::kOr) return std::nullopt;
  const bool one_operand_decides = (node.op == Op::kOr) == usual;
  std::optional<Union> found;
  for (const Expression& operand : node.operands) {
    std::optional<Union> own = Exceptions(operand, usual, question);
    if (!own && !one_operand_decides) return std::nullopt;
    if (!own) continue;
    if (!found || (one_operand_decides && TotalSize(*own) < TotalSize(*found))) {
      found = std::move(own);
    } else if (!one_operand_decides) {
      found->insert(found->end(), own->begin(), own->end());
    }
  }
  return found;
}

std::optional<WitnessFinder::Union> WitnessFinder::LookUp(const Expression& entry,
                                                          const Question& question) {
  Relation& relation = relations_[entry.index];
  if (!relation.is_usable) return std::nullopt;
  uint64_t fixed = 0;
  int sought = kNone;
  Arguments keys;
  for (int i = 0; i < std::ssize(entry.operands); ++i) {
    const Expression& key = entry.operands[i];
    // A key that is computed may be unknown, and then so is the entry, for any object.
    if (key.op != Op::kBound && key.op != Op::kConstant) return std::nullopt;
    if (key.op == Op::kBound && key.index >= std::ssize(question.bound)) {
      if (key.index == std::ssize(question.bound)) sought = i;
      continue;
    }
    fixed |= uint64_t{1} << i;
    keys.push_back(key.op == Op::kBound ? question.bound[key.index]
                                        : question.world.objects().Find(key.constant.as_string()));
  }
  if (sought == kNone) return std::nullopt;
  const auto [index, is_new] = relation.indexes.try_emplace({fixed, sought});
  if (is_new) Fill(relation, fixed, sought, question.world, index->second);
  const auto found = index->second.find(keys);
  return found == index->second.end() ? Union() : Union(1, found->second);
}

void WitnessFinder::Fill(const Relation& relation, uint64_t fixed, int sought, const World& world,
                         Index& index) {
  for (const Slot slot : relation.slots) {
    const Arguments all = world.KeysOf(slot);
    Arguments keys;
    for (size_t i = 0; i < all.size(); ++i) {
      if ((fixed >> i & 1) != 0) keys.push_back(all[i]);
    }
    index[keys].push_back(all[sought]);
  }
  for (auto& [keys, objects] : index) SortUnique(objects);
  work_ += kWorkPerIndexedEntry * std::ssize(relation.slots);
}

void WitnessFinder::ForEachUsed(
    absl::FunctionRef<void(VariableId, std::span<const Slot>)> visit) const {
  for (VariableId id = 0; id < std::ssize(relations_); ++id) {
    if (!relations_[id].indexes.empty()) visit(id, relations_[id].slots);
  }
}

}  // namespace surefoot
