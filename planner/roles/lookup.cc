#include "planner/roles/lookup.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/printer.h"
#include "planner/expressions/spelling.h"
#include "planner/roles/flat_name.h"
#include "planner/roles/json.h"

namespace surefoot {
namespace {

bool IsWholeNumber(double value) {
  return std::trunc(value) == value && value >= -0x1p63 && value < 0x1p63;
}

// For a name that TryFindSlot does not know.
absl::Status WhyNoSlot(const Role& role, const ObjectTable& objects, std::string_view name) {
  const Vocabulary& vocabulary = role.vocabulary;
  const std::optional<FlatName> parts = SplitFlatName(name);
  if (!parts) return Invalid(Quoted(name) + " is not a name like `health` or `open[lab]`");
  if (vocabulary.FindDerived(parts->variable) != nullptr) {
    return Invalid(Quoted(parts->variable) + " is derived, so it is no part of the state",
                   "name the variables that it reads");
  }
  const auto found = vocabulary.variable_ids.find(parts->variable);
  if (found == vocabulary.variable_ids.end()) {
    return Invalid("the role has no variable " + Quoted(parts->variable),
                   DidYouMean(Speller::Brief().Closest(parts->variable, vocabulary.variables,
                                                       &Variable::name)));
  }
  const Variable& variable = vocabulary.variables[found->second];
  if (parts->keys.size() != variable.keys.size()) {
    return Invalid(WrongKeyCount(variable, parts->keys.size()),
                   "it is declared as " + Quoted(Signature(variable, vocabulary)));
  }
  absl::Status wrong_key;
  for (size_t i = 0; i < variable.keys.size() && wrong_key.ok(); ++i) {
    wrong_key = FindObject(role, objects, parts->keys[i], variable.keys[i]).status();
  }
  return InvalidWithin(Quoted(name), wrong_key);
}

}  // namespace

absl::StatusOr<ObjectId> FindObject(const Role& role, const ObjectTable& objects,
                                    std::string_view name, ObjectTypeId type) {
  const ObjectId object = objects.Find(name);
  if (objects.Has(type, object)) return object;
  return Invalid(
      absl::StrCat(Quoted(name), " is not an object of type ",
                   Quoted(role.vocabulary.types[type].name)),
      object == kNoObject && role.vocabulary.type_ids.contains(name)
          ? "that is a type: name each of its objects"
          : DidYouMean(Speller::Brief().Closest(name, objects.Of(type), objects.NameOf())));
}

std::optional<Slot> TryFindSlot(const Role& role, const ObjectTable& objects,
                                std::string_view name) {
  const std::optional<FlatName> parts = SplitFlatName(name);
  if (!parts) return std::nullopt;
  const auto found = role.vocabulary.variable_ids.find(parts->variable);
  if (found == role.vocabulary.variable_ids.end()) return std::nullopt;
  const Variable& variable = role.vocabulary.variables[found->second];
  if (parts->keys.size() != variable.keys.size()) return std::nullopt;
  Arguments keys;
  for (size_t i = 0; i < variable.keys.size(); ++i) {
    keys.push_back(objects.Find(parts->keys[i]));
    if (!objects.Has(variable.keys[i], keys.back())) return std::nullopt;
  }
  return role.slots.SlotOf(found->second, keys, objects);
}

absl::StatusOr<Slot> FindSlot(const Role& role, const ObjectTable& objects, std::string_view name) {
  if (const std::optional<Slot> slot = TryFindSlot(role, objects, name)) return *slot;
  return WhyNoSlot(role, objects, name);
}

std::string SlotName(const Role& role, const ObjectTable& objects, Slot slot) {
  FlatName name = {role.vocabulary.variables[slot.variable()].name};
  for (const ObjectId key : role.slots.KeysOf(slot, objects))
    name.keys.push_back(objects.Name(key));
  return ToString(name);
}

absl::StatusOr<Value> Fit(const Role& role, const ObjectTable& objects, Slot slot, Value value) {
  if (!value.known()) return value;
  const auto name = [&] { return Quoted(SlotName(role, objects, slot)); };
  const Variable& variable = role.vocabulary.variables[slot.variable()];
  if (value.type() == Type::kDouble && !std::isfinite(value.as_double())) {
    return Invalid(name() + " cannot be NaN or infinite");
  }
  if (value.is_string() && Utf8Prefix(value.as_string()) < value.as_string().size()) {
    return Invalid("the value of " + name() + " is not UTF-8");
  }
  if (variable.json) {
    absl::StatusOr<Value> json = AsJson(std::move(value));
    if (json.ok()) return json;
    return Invalid(absl::StrCat("the value of ", name(), " ", json.status().message()));
  }
  if (value.is_json()) {
    return Invalid(absl::StrCat(name(), " is ", WithArticle(variable.type), ", but was given json"),
                   "declare it with `type: json`");
  }
  if (variable.type == Type::kDouble && IsNumber(value.type())) {
    return Value::Double(value.as_number() + 0.0);  // Adding zero turns -0.0 into 0.0.
  }
  if (variable.type == Type::kInt && value.type() == Type::kDouble &&
      IsWholeNumber(value.as_double())) {
    return Value::Int(static_cast<int64_t>(value.as_double()));
  }
  if (value.type() != variable.type) {
    return Invalid(absl::StrCat(name(), " is ", WithArticle(variable.type), ", but ",
                                Quoted(ToString(value)), " is ", WithArticle(value.type())));
  }
  if (value.type() != Type::kString) return value;
  const std::string& text = value.as_string();
  if (text.size() > kMaxStringBytes) {
    return Invalid(
        absl::StrCat("the value of ", name(), " is longer than ", kMaxStringBytes, " bytes"));
  }
  if (variable.object_type != kNoObjectType) {
    const absl::StatusOr<ObjectId> object = FindObject(role, objects, text, variable.object_type);
    if (!object.ok()) return InvalidWithin(name(), object.status());
  } else if (!variable.values.empty() && !variable.value_set.contains(text)) {
    Speller speller = Speller::Brief();
    return Invalid(absl::StrCat(Quoted(text), " is not a value of ", name()),
                   SuggestValue(text, variable.values, speller));
  }
  return value;
}

absl::Status Invalid(const std::string& message, const std::string& hint) {
  return absl::InvalidArgumentError(hint.empty() ? message : absl::StrCat(message, "; ", hint));
}

absl::Status InvalidWithin(const std::string& what, const absl::Status& status) {
  return absl::InvalidArgumentError(absl::StrCat(what, ": ", status.message()));
}

}  // namespace surefoot
