#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/expressions/text.h"
#include "planner/expressions/vocabulary.h"

namespace surefoot {

using ObjectId = int;
inline constexpr ObjectId kNoObject = -1;

// Object names by the name of their type.
using ObjectsByType = std::map<std::string, std::vector<std::string>>;

// Numbers the objects so that those of each type, with its subtypes', are one run of ids.
class ObjectTable {
 public:
  ObjectTable() = default;
  // Requires that no type is its own ancestor. Adding an object again to its type does nothing.
  static absl::StatusOr<ObjectTable> Create(const Vocabulary& vocabulary,
                                            const ObjectsByType& added = {});

  const std::vector<std::string>& names() const { return names_; }
  // kNoObject if there is none.
  ObjectId Find(std::string_view name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? kNoObject : found->second;
  }
  ObjectTypeId TypeOf(ObjectId object) const { return type_of_[object]; }

  ObjectId First(ObjectTypeId type) const { return types_[type].first; }
  int Count(ObjectTypeId type) const { return types_[type].count; }
  std::span<const ObjectId> Of(ObjectTypeId type) const {
    return std::span(all_).subspan(First(type), Count(type));
  }
  std::span<const std::string> NamesOf(ObjectTypeId type) const {
    return std::span(names_).subspan(First(type), Count(type));
  }
  // False for kNoObject.
  bool Has(ObjectTypeId type, ObjectId object) const {
    return object >= First(type) && object < First(type) + Count(type);
  }

  // Every type is a subtype of itself.
  bool IsSubtype(ObjectTypeId type, ObjectTypeId ancestor) const {
    return types_[type].entered >= types_[ancestor].entered &&
           types_[type].entered < types_[ancestor].left;
  }
  ObjectTypeId RootOf(ObjectTypeId type) const { return types_[type].root; }

 private:
  struct Extent {
    ObjectId first = 0;
    int count = 0;
    int entered = 0;  // How many types a depth-first walk had seen on entering and leaving this.
    int left = 0;
    ObjectTypeId root = kNoObjectType;
  };

  absl::Status Add(const std::vector<std::string>& names, ObjectTypeId type,
                   const Vocabulary& vocabulary);

  std::vector<Extent> types_;
  std::vector<std::string> names_;
  std::vector<ObjectTypeId> type_of_;
  std::vector<ObjectId> all_;  // 0, 1, 2…
  NameMap<ObjectId> ids_;
};

}  // namespace surefoot
