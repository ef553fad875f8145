#include "planner/formats/pddl/types.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/formats/pddl/typed_list.h"

namespace surefoot::pddl {

Types::Types(Errors& errors) : errors_(errors) {
  ids_["object"] = Add({.word = "object"}, "object", kNoObjectType);
}

ObjectTypeId Types::Add(const Form& form, std::string_view name, ObjectTypeId parent) {
  const auto type = static_cast<ObjectTypeId>(types_.size());
  types_.push_back({.form = form,
                    .name = UnusedName(name, role_names_),
                    .parent = parent,
                    .depth = parent == kNoObjectType ? 0 : types_[parent].depth + 1,
                    .cover = type});
  return type;
}

ObjectTypeId Types::FindOrAdd(const Form& name) {
  const auto [entry, is_new] = ids_.try_emplace(name.word);
  if (is_new) entry->second = Add(name, name.word, kRootType);
  return entry->second;
}

void Types::Declare(std::span<const Form> items) {
  for (const TypedName& typed : ReadTypedList(items, errors_)) {
    const ObjectTypeId type = FindOrAdd(*typed.name);
    for (const Form& parent_name : typed.types()) {
      const ObjectTypeId parent = FindOrAdd(parent_name);
      if (parent == kRootType || parent == types_[type].parent) continue;
      if (type == kRootType) {
        errors_.Report(*typed.name, "`object` is the type of everything, so it has no parent",
                       "give this type another name");
      } else if (types_[type].parent == kRootType) {
        types_[type].parent = parent;
      } else {
        AddOtherParent(type, parent, *typed.name);
      }
    }
  }
  SetDepths();
}

void Types::AddOtherParent(ObjectTypeId type, ObjectTypeId parent, const Form& form) {
  if (++other_parents_ <= kMaxOtherParents) {
    types_[type].other_parents.push_back(parent);
  } else if (other_parents_ == kMaxOtherParents + 1) {
    errors_.Report(form, absl::StrCat("there are over ", kMaxOtherParents,
                                      " further parents of types, and mixes of types in objects"));
  }
}

void Types::SetDepths() {
  for (TypeSymbol& type : types_) {
    int depth = 0;
    for (auto above = type.parent; above != kNoObjectType && depth <= kMaxTypeDepth; ++depth) {
      above = types_[above].parent;
    }
    type.depth = depth;
    if (depth <= kMaxTypeDepth) continue;
    errors_.Report(type.form, absl::StrCat("the type ", Quoted(type.form.word),
                                           " has a cycle among its ancestors, or over ",
                                           kMaxTypeDepth, " of them"));
    // A flat hierarchy lets the rest be read.
    for (TypeSymbol& other : std::span(types_).subspan(1)) {
      other.parent = kRootType;
      other.depth = 1;
    }
    return;
  }
}

ObjectTypeId Types::CommonAncestor(ObjectTypeId a, ObjectTypeId b) const {
  while (a != b) {
    if (types_[a].depth < types_[b].depth) std::swap(a, b);
    a = types_[a].parent;
  }
  return a;
}

ObjectTypeId Types::Find(const Form& name) {
  if (const auto found = ids_.find(name.word); found != ids_.end()) return found->second;
  const std::string_view meant = errors_.speller().Closest(name.word, types_, &TypeSymbol::name);
  errors_.Report(name, "unknown type " + Quoted(name.word),
                 meant.empty() ? "declare it under `:types`" : DidYouMean(meant));
  const ObjectTypeId type = FindOrAdd(name);
  types_[type].declared = false;
  return type;
}

ObjectTypeId Types::Both(ObjectTypeId a, ObjectTypeId b, const Form& object) {
  if (Includes(a, b)) return b;
  if (Includes(b, a) || other_parents_ > kMaxOtherParents) return a;
  const auto [entry, is_new] = both_.try_emplace({a, b});
  if (is_new) {
    entry->second = Add(object, absl::StrCat(types_[a].name, ".", types_[b].name), a);
    AddOtherParent(entry->second, b, object);
  }
  return entry->second;
}

void Types::SeatGuests() {
  for (ObjectTypeId guest = 0; guest < std::ssize(types_); ++guest) {
    absl::flat_hash_set<ObjectTypeId> seen;
    std::vector<ObjectTypeId> hosts = types_[guest].other_parents;
    while (!hosts.empty()) {
      const ObjectTypeId id = hosts.back();
      hosts.pop_back();
      // The guest is in its own ancestors already, and so in all that those are guests of.
      if (!seen.insert(id).second || Includes(id, guest)) continue;
      TypeSymbol& host = types_[id];
      host.guests.push_back(guest);
      host.cover = CommonAncestor(host.cover, guest);
      hosts.push_back(host.parent);
      hosts.insert(hosts.end(), host.other_parents.begin(), host.other_parents.end());
    }
  }
}

ObjectTypeId Types::Resolve(std::span<const Form> names, std::vector<ObjectTypeId>* parts) {
  std::optional<ObjectTypeId> common;
  for (const Form& name : names) {
    const ObjectTypeId id = Find(name);
    const TypeSymbol& type = types_[id];
    common = CommonAncestor(common.value_or(type.cover), type.cover);
    if (parts == nullptr) continue;
    parts->push_back(id);
    parts->insert(parts->end(), type.guests.begin(), type.guests.end());
  }
  return common.value_or(kRootType);
}

}  // namespace surefoot::pddl
