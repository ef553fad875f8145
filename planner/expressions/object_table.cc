#include "planner/expressions/object_table.h"

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"
#include "planner/expressions/spelling.h"

namespace surefoot {

absl::StatusOr<ObjectTable> ObjectTable::Create(const Vocabulary& vocabulary,
                                                const ObjectsByType& added) {
  for (const auto& [name, objects] : added) {
    if (vocabulary.type_ids.contains(name)) continue;
    const auto hint = DidYouMean(Speller().Closest(name, vocabulary.types, &ObjectType::name));
    return absl::InvalidArgumentError(
        absl::StrCat("the role has no type ", Quoted(name), hint.empty() ? "" : "; ", hint));
  }

  // A depth-first walk with its own stack, on which ~type stands for leaving the type.
  std::vector<ObjectTypeId> pending;
  std::vector<std::vector<ObjectTypeId>> children(vocabulary.types.size());
  for (auto type = static_cast<ObjectTypeId>(children.size()) - 1; type >= 0; --type) {
    const ObjectTypeId parent = vocabulary.types[type].parent;
    (parent == kNoObjectType ? pending : children[parent]).push_back(type);
  }
  ObjectTable table;
  table.types_.resize(children.size());
  for (int seen = 0; !pending.empty();) {
    const ObjectTypeId type = pending.back();
    pending.pop_back();
    const auto next = static_cast<ObjectId>(table.names_.size());
    if (type < 0) {
      table.types_[~type].count = next - table.First(~type);
      table.types_[~type].left = seen;
      continue;
    }
    const ObjectType& declared = vocabulary.types[type];
    const auto root = declared.parent == kNoObjectType ? type : table.RootOf(declared.parent);
    table.types_[type] = {.first = next, .entered = seen++, .root = root};
    absl::Status status = table.Add(declared.objects, type, vocabulary);
    if (const auto more = added.find(declared.name); more != added.end()) {
      status.Update(table.Add(more->second, type, vocabulary));
    }
    if (!status.ok()) return status;
    pending.push_back(~type);
    pending.insert(pending.end(), children[type].begin(), children[type].end());
  }
  return table;
}

absl::Status ObjectTable::Add(const std::vector<std::string>& names, ObjectTypeId type,
                              const Vocabulary& vocabulary) {
  if (names_.size() + names.size() > kMaxObjects) {
    return absl::InvalidArgumentError(absl::StrCat("there are over ", kMaxObjects, " objects"));
  }
  for (const std::string& name : names) {
    if (const std::string fault = NameFault(name, NameKind::kObject); !fault.empty()) {
      return absl::InvalidArgumentError(absl::StrCat("the object name ", Quoted(name), " ", fault));
    }
    const auto [entry, is_new] = ids_.try_emplace(name, static_cast<ObjectId>(names_.size()));
    if (is_new) {
      names_.push_back(name);
      type_of_.push_back(type);
      all_.push_back(entry->second);
    } else if (TypeOf(entry->second) != type) {
      return absl::InvalidArgumentError(
          absl::StrCat("the object ", Quoted(name), " is given two types, ",
                       Quoted(vocabulary.types[TypeOf(entry->second)].name), " and ",
                       Quoted(vocabulary.types[type].name)));
    }
  }
  return absl::OkStatus();
}

}  // namespace surefoot
