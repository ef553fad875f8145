#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/semantics/messages.h"
#include "server/store/instance_table.h"

namespace surefoot::server {

// An instance's own objects and goals, in the parts in which they are stored. New objects join the
// last part while that is small, so to add one costs the same however many there are. Copies share
// their parts.
class Definition {
 public:
  // Each takes the place of the part with its number, or follows the last. Returns what is in them.
  absl::StatusOr<v1::Instance> Take(std::span<const DefinitionPart> parts);

  // The part that would add these objects, none of which it has.
  DefinitionPart PartAdding(const ObjectsMap& objects) const;

  // Rewrites the parts that have these objects.
  void Remove(const NameSet& objects);

  // What to store, for a definition that was made from `earlier`.
  DefinitionChange ChangeSince(const Definition& earlier) const;

  // With only its objects and goals.
  v1::Instance Message() const;
  const google::protobuf::RepeatedPtrField<v1::Goal>& goals() const;

  size_t stored_bytes() const { return stored_bytes_; }
  size_t memory_bytes() const;

 private:
  void SetPart(size_t number, std::string record);
  void Repack();

  std::vector<std::shared_ptr<const std::string>> parts_;
  std::shared_ptr<const v1::Instance> goals_;  // Null for none.
  size_t stored_bytes_ = 0;
};

}  // namespace surefoot::server
