// What a domain and a problem declare: types, objects, predicates and functions.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/vocabulary.h"
#include "planner/formats/pddl/form.h"

namespace surefoot::pddl {

inline constexpr ObjectTypeId kRootType = 0;  // `object`.

inline constexpr size_t kMaxEither = 16;

// One name of a list such as `?a ?b - room ?c`.
struct TypedName {
  const Form* name = nullptr;
  std::optional<Form> type;

  // None for `object`; several for `(either …)`.
  std::span<const Form> types() const {
    if (!type) return {};
    return type->head() == "either" ? type->rest() : std::span(&*type, 1);
  }
};

struct TypeSymbol {
  Form form;
  std::string name;  // In the role.
  ObjectTypeId parent = kNoObjectType;
  int depth = 0;
  bool declared = true;  // If not, its first use was reported.
};

struct ObjectSymbol {
  const Form* form = nullptr;
  ObjectTypeId type = kRootType;
};

// A predicate or a function.
struct Fluent {
  const Form* form = nullptr;
  std::string name;  // In the role.
  bool numeric = false;
  std::vector<ObjectTypeId> declared_keys;
  // PDDL lets an action pass an argument of a wider type than was declared. These take it.
  std::vector<ObjectTypeId> keys;
  bool read = false;  // By a condition or a value.
};

// Each Declare function takes the items of a section. Types come first; then objects.
class Symbols {
 public:
  explicit Symbols(Errors& errors);

  void DeclareTypes(std::span<const Form> items);
  void DeclareObjects(std::span<const Form> items);
  void DeclareFluents(std::span<const Form> items, bool numeric);

  std::vector<TypedName> ReadTypedList(std::span<const Form> items);
  // The narrowest type that has all the objects of `types`, each of which it appends to `each`.
  ObjectTypeId Resolve(std::span<const Form> types, std::vector<ObjectTypeId>* each = nullptr);
  ObjectTypeId CommonAncestor(ObjectTypeId a, ObjectTypeId b) const;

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

  const std::vector<TypeSymbol>& types() const { return types_; }
  const std::vector<ObjectSymbol>& objects() const { return objects_; }
  const std::vector<Fluent>& fluents() const { return fluents_; }

 private:
  ObjectTypeId AddType(const Form& name);
  void DeclareFluent(const Form& form, bool numeric);
  void SetDepths();

  Errors& errors_;
  std::vector<TypeSymbol> types_;
  std::vector<ObjectSymbol> objects_;
  std::vector<Fluent> fluents_;
  NameMap<ObjectTypeId> type_ids_;
  NameMap<int> object_ids_;
  NameMap<int> predicate_ids_;
  NameMap<int> function_ids_;
  NameSet type_names_;
  NameSet variable_names_;
};

// `word`, changed only if a role could not use it as a name.
std::string LegalName(std::string_view word);

}  // namespace surefoot::pddl
