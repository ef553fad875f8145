#pragma once

#include <string>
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

// The names that a role's expressions may use.
struct Vocabulary {
  std::vector<ObjectType> types;
  std::vector<Variable> variables;
  NameMap<ObjectTypeId> type_ids;
  NameMap<VariableId> variable_ids;
};

inline size_t HeapBytesOf(const ObjectType& type) { return HeapBytes(type.name, type.objects); }
inline size_t HeapBytesOf(const Parameter& parameter) { return HeapBytes(parameter.name); }
inline size_t HeapBytesOf(const Variable& variable) {
  return HeapBytes(variable.name, variable.values, variable.keys, variable.value_set);
}

}  // namespace surefoot
