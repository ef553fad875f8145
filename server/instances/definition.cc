#include "server/instances/definition.h"

#include <utility>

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
  message.ParseFromString(part);
  return message;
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
    if (number == std::ssize(parts_)) parts_.emplace_back();
    if (parts_[number]) stored_bytes_ -= parts_[number]->size();
    parts_[number] = std::make_shared<const std::string>(record);
    stored_bytes_ += record.size();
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
