#include "server/instances/definition.h"

#include <algorithm>
#include <utility>

#include "planner/base/assert.h"
#include "planner/base/heap_bytes.h"

namespace surefoot::server {
namespace {

constexpr size_t kSmallPartBytes = 8 << 10;

// Protobuf's own merge would replace a type's names, and not add to them.
void Append(v1::Instance part, v1::Instance& all) {
  for (auto& [type, objects] : *part.mutable_objects()) {
    v1::Objects& list = (*all.mutable_objects())[type];
    for (std::string& name : *objects.mutable_names()) list.add_names(std::move(name));
  }
  for (v1::Goal& goal : *part.mutable_goals()) *all.add_goals() = std::move(goal);
}

v1::Instance Parsed(const std::string& part) {
  v1::Instance message;
  const bool parsed = message.ParseFromString(part);
  SUREFOOT_ASSERT(parsed);  // Take has checked it.
  return message;
}

// Returns whether it had any.
bool EraseObjects(const NameSet& objects, v1::Instance& part) {
  bool erased = false;
  ObjectsMap& by_type = *part.mutable_objects();
  for (auto type = by_type.begin(); type != by_type.end();) {
    auto& names = *type->second.mutable_names();
    const auto gone = std::remove_if(names.begin(), names.end(), [&](const std::string& name) {
      return objects.contains(name);
    });
    erased |= gone != names.end();
    names.erase(gone, names.end());
    type = names.empty() ? by_type.erase(type) : std::next(type);
  }
  return erased;
}

}  // namespace

absl::StatusOr<v1::Instance> Definition::Take(std::span<const DefinitionPart> parts) {
  v1::Instance all;
  for (const auto& [number, record] : parts) {
    v1::Instance message;
    if (number > std::ssize(parts_) || !message.ParseFromString(record)) {
      return absl::DataLossError("its stored objects are damaged");
    }
    Append(std::move(message), all);
    SetPart(number, record);
  }
  if (!goals_ && !all.goals().empty()) {  // They never change.
    auto goals = std::make_shared<v1::Instance>();
    *goals->mutable_goals() = all.goals();
    goals_ = std::move(goals);
  }
  return all;
}

DefinitionPart Definition::PartAdding(const ObjectsMap& objects) const {
  const bool extends = !parts_.empty() && parts_.back()->size() < kSmallPartBytes;
  v1::Instance part = extends ? Parsed(*parts_.back()) : v1::Instance();
  for (const auto& [type, added] : objects) (*part.mutable_objects())[type].MergeFrom(added);
  return {.number = std::ssize(parts_) - (extends ? 1 : 0), .record = part.SerializeAsString()};
}

void Definition::Remove(const NameSet& objects) {
  // So that later removals rewrite little, and parts do not pile up.
  constexpr size_t kSlack = 4;
  bool repack = false;
  for (size_t number = 0; number < parts_.size(); ++number) {
    v1::Instance part = Parsed(*parts_[number]);
    if (!EraseObjects(objects, part)) continue;
    SetPart(number, part.SerializeAsString());
    repack |= parts_[number]->size() > kSlack * kSmallPartBytes;
  }
  if (repack || parts_.size() > 1 + kSlack * stored_bytes_ / kSmallPartBytes) Repack();
  // A definition of no size is never read, so it must have no parts.
  while (!parts_.empty() && parts_.back()->empty()) parts_.pop_back();
}

DefinitionChange Definition::ChangeSince(const Definition& earlier) const {
  DefinitionChange change;
  for (size_t number = 0; number < parts_.size(); ++number) {
    if (number < earlier.parts_.size() && parts_[number] == earlier.parts_[number]) continue;
    change.parts.push_back({static_cast<int64_t>(number), *parts_[number]});
  }
  if (parts_.size() < earlier.parts_.size()) change.end = std::ssize(parts_);
  return change;
}

void Definition::SetPart(size_t number, std::string record) {
  if (number == parts_.size()) parts_.emplace_back();
  if (parts_[number]) stored_bytes_ -= parts_[number]->size();
  stored_bytes_ += record.size();
  parts_[number] = std::make_shared<const std::string>(std::move(record));
}

void Definition::Repack() {
  v1::Instance all = Message();
  parts_.clear();
  stored_bytes_ = 0;
  v1::Instance part;
  part.mutable_goals()->Swap(all.mutable_goals());
  size_t bytes = part.ByteSizeLong();
  for (auto& [type, objects] : *all.mutable_objects()) {
    for (std::string& name : *objects.mutable_names()) {
      if (bytes >= kSmallPartBytes) {
        SetPart(parts_.size(), std::exchange(part, {}).SerializeAsString());
        bytes = 0;
      }
      bytes += name.size();
      (*part.mutable_objects())[type].add_names(std::move(name));
    }
  }
  SetPart(parts_.size(), part.SerializeAsString());
}

v1::Instance Definition::Message() const {
  v1::Instance all;
  for (const auto& part : parts_) Append(Parsed(*part), all);
  return all;
}

const google::protobuf::RepeatedPtrField<v1::Goal>& Definition::goals() const {
  return (goals_ ? *goals_ : v1::Instance::default_instance()).goals();
}

size_t Definition::memory_bytes() const {
  constexpr size_t kPartOverhead = 96;  // Its string, its count of owners and their allocations.
  return Allocated(sizeof(Definition)) + BlockBytes(parts_) + stored_bytes_ +
         kPartOverhead * parts_.size() + (goals_ ? goals_->SpaceUsedLong() : 0);
}

}  // namespace surefoot::server
