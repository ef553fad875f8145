#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/text.h"
#include "planner/expressions/value.h"

namespace surefoot {

// Positions in a Vocabulary's lists.
using VariableId = int;
using ObjectTypeId = int;
inline constexpr ObjectTypeId kNoObjectType = -1;

struct ObjectType {
  std::string name;
  ObjectTypeId parent = kNoObjectType;
  std::vector<std::string> objects;  // Those that the role declares for exactly this type.
};

struct Variable {
  std::string name;
  Type type = Type::kBool;
  Value initial;                             // Of every entry, if there are keys.
  std::vector<std::string> values;           // If not empty, the only strings allowed.
  ObjectTypeId object_type = kNoObjectType;  // If set, the value names an object of this type.
  std::vector<ObjectTypeId> keys;
  bool external = false;
  NameSet value_set;  // `values` again, to look up.
  bool json = false;  // A string of JSON, of which expressions may ask only whether it is known.
};

// A name that stands for an object of a type.
struct Parameter {
  std::string name;
  ObjectTypeId type = kNoObjectType;
};

struct DerivedFact;

// The names that a role's expressions may use.
struct Vocabulary {
  // Null if there is none.
  const DerivedFact* FindDerived(std::string_view name) const {
    const auto found = derived_by_name.find(name);
    return found == derived_by_name.end() ? nullptr : found->second;
  }
  // Whether the name is that of a variable or of a derived fact.
  bool HasValueNamed(std::string_view name) const {
    return variable_ids.contains(name) || derived_by_name.contains(name);
  }

  std::vector<ObjectType> types;
  std::vector<Variable> variables;
  NameMap<ObjectTypeId> type_ids;
  NameMap<VariableId> variable_ids;
  // Expressions point to them, so copies of a vocabulary share them.
  std::vector<std::shared_ptr<const DerivedFact>> derived;
  NameMap<const DerivedFact*> derived_by_name;
};

inline size_t HeapBytesOf(const ObjectType& type) { return HeapBytes(type.name, type.objects); }
inline size_t HeapBytesOf(const Parameter& parameter) { return HeapBytes(parameter.name); }
inline size_t HeapBytesOf(const Variable& variable) {
  return HeapBytes(variable.name, variable.values, variable.keys, variable.value_set);
}

}  // namespace surefoot
