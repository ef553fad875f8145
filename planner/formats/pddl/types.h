// PDDL's types, laid out as the tree that a role has.
//
// A type sits under its first parent, and is a guest of its other ancestors. An object of two
// types gets a new type that has both as parents. A type with guests then means the same as
// `(either type guest…)`.

#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "planner/expressions/vocabulary.h"
#include "planner/formats/pddl/form.h"

namespace surefoot::pddl {

inline constexpr ObjectTypeId kRootType = 0;  // `object`.

inline constexpr size_t kMaxOtherParents = 256;  // Of all types together.

struct TypeSymbol {
  Form form;
  std::string name;  // In the role.
  ObjectTypeId parent = kNoObjectType;
  int depth = 0;
  bool declared = true;  // If not, its first use was reported.
  std::vector<ObjectTypeId> other_parents;
  std::vector<ObjectTypeId> guests;
  ObjectTypeId cover = kRootType;  // The common ancestor of it and its guests.
};

class Types {
 public:
  explicit Types(Errors& errors);

  // Takes the items of `:types`.
  void Declare(std::span<const Form> items);
  // Reports a name that is not declared, and gives it a type all the same.
  ObjectTypeId Find(const Form& name);
  // The type for an `object` that is of both.
  ObjectTypeId Both(ObjectTypeId a, ObjectTypeId b, const Form& object);

  // Call once, after Both and before Resolve.
  void SeatGuests();
  // The narrowest type of the tree that has all the objects of the types in `names`, or the root
  // if there are none. The types that have just those objects are appended to `parts`.
  ObjectTypeId Resolve(std::span<const Form> names, std::vector<ObjectTypeId>* parts = nullptr);

  ObjectTypeId CommonAncestor(ObjectTypeId a, ObjectTypeId b) const;
  // In the tree. Every type includes itself.
  bool Includes(ObjectTypeId wide, ObjectTypeId narrow) const {
    return CommonAncestor(wide, narrow) == wide;
  }

  const TypeSymbol& operator[](ObjectTypeId type) const { return types_[type]; }
  const std::vector<TypeSymbol>& all() const { return types_; }

 private:
  ObjectTypeId Add(const Form& form, std::string_view name, ObjectTypeId parent);
  ObjectTypeId FindOrAdd(const Form& name);
  void AddOtherParent(ObjectTypeId type, ObjectTypeId parent, const Form& form);
  void SetDepths();

  Errors& errors_;
  std::vector<TypeSymbol> types_;
  NameMap<ObjectTypeId> ids_;  // By PDDL's name.
  NameSet role_names_;
  std::map<std::pair<ObjectTypeId, ObjectTypeId>, ObjectTypeId> both_;
  size_t other_parents_ = 0;
};

}  // namespace surefoot::pddl
