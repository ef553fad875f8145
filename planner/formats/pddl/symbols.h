// What a domain and a problem declare: their types, objects, predicates and functions.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/formats/pddl/definition.h"
#include "planner/formats/pddl/types.h"

namespace surefoot::pddl {

struct ObjectSymbol {
  const Form* form = nullptr;
  ObjectTypeId type = kRootType;
  bool named_by_domain = false;  // Though only the problem declares it. It is then a constant.
};

// A predicate or a function.
struct Fluent {
  const Form* form = nullptr;
  std::string name;  // In the role.
  bool numeric = false;
  std::vector<ObjectTypeId> declared_keys;
  // PDDL lets an action pass an argument of a wider type than was declared. These take it.
  std::vector<ObjectTypeId> keys;
  bool read = false;     // By a condition or a value.
  bool changed = false;  // By an effect.
  bool derived = false;  // It has rules, and is no variable.
};

class Symbols {
 public:
  // `problem` may be null.
  Symbols(const Definition& domain, const Definition* problem, Errors& errors);

  // Each reports what it does not find, and then returns null.
  const ObjectSymbol* FindObject(const Form& name);
  // For `(name argument…)`, or a function's bare name. Checks the number of arguments.
  Fluent* FindFluent(const Form& use, bool numeric);
  // Checks an argument of a fluent, which is an object of `type` or else a variable of it.
  bool FitArgument(Fluent& fluent, size_t key, const Form& argument, ObjectTypeId type);

  bool IsObject(std::string_view word) const { return object_ids_.contains(word); }
  // Whether the domain declares the object.
  bool IsConstant(std::string_view word) const;
  // Null if there is none.
  Fluent* Function(std::string_view word);
  bool IsVariableName(std::string_view name) const { return variable_names_.contains(name); }

  Types& types() { return types_; }
  const std::vector<ObjectSymbol>& objects() const { return objects_; }
  const std::vector<Fluent>& fluents() const { return fluents_; }

 private:
  void DeclareObjects(std::span<const Form> items);
  void DeclareFluents(std::span<const Form> items, bool numeric);
  void DeclareFluent(const Form& form, bool numeric);
  void DeclareTotalCostIfUsed(const Definition& definition);

  Errors& errors_;
  Types types_;
  std::vector<ObjectSymbol> objects_;
  std::vector<Fluent> fluents_;
  NameMap<int> object_ids_;
  NameMap<int> predicate_ids_;
  NameMap<int> function_ids_;
  NameSet variable_names_;
};

}  // namespace surefoot::pddl
