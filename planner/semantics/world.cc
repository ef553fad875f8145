#include "planner/semantics/world.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/printer.h"
#include "planner/expressions/spelling.h"
#include "planner/roles/flat_name.h"
#include "planner/roles/work.h"

namespace surefoot {
namespace {

absl::Status Invalid(const std::string& message, const std::string& hint = "") {
  return absl::InvalidArgumentError(hint.empty() ? message : absl::StrCat(message, "; ", hint));
}

absl::Status Within(const std::string& what, const absl::Status& status) {
  return absl::InvalidArgumentError(absl::StrCat(what, ": ", status.message()));
}

bool IsWholeNumber(double value) {
  return std::trunc(value) == value && value >= -0x1p63 && value < 0x1p63;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const World>> World::Create(std::shared_ptr<const Role> role,
                                                           const ObjectsByType& added) {
  auto world = std::make_shared<World>();
  world->role_ = std::move(role);
  const Vocabulary& vocabulary = world->role().vocabulary;
  if (vocabulary.types.empty() && added.empty()) return world;

  absl::StatusOr<ObjectTable> objects = ObjectTable::Create(vocabulary, added);
  if (!objects.ok()) return objects.status();
  world->objects_ = *std::move(objects);
  if (absl::Status status = world->NumberEntries(); !status.ok()) return status;
  if (absl::Status status = CheckWork(world->role(), world->objects_); !status.ok()) return status;
  for (const auto& [name, value] : world->role().initial_entries) {
    const absl::StatusOr<Slot> slot = world->FindSlot(name);
    if (!slot.ok()) return slot.status();
    world->initial_entries_.emplace_back(*slot, value);
  }
  return world;
}

// Entries follow the plain slots: each variable's in one run, in the order of their keys.
absl::Status World::NumberEntries() {
  Slot next = std::ssize(role_->vocabulary.variables);
  for (const Variable& variable : role_->vocabulary.variables) {
    first_entries_.push_back(next);
    if (variable.keys.empty()) continue;
    Slot count = 1;
    bool overflow = false;
    for (const ObjectTypeId key : variable.keys) {
      overflow = __builtin_mul_overflow(count, objects_.Count(key), &count) || overflow;
    }
    if (overflow || __builtin_add_overflow(next, count, &next)) {
      return Invalid(Quoted(variable.name) + " takes the state past 2^63 entries",
                     "give it fewer keys, or narrower types");
    }
  }
  return absl::OkStatus();
}

VariableId World::VariableIdOf(Slot slot) const {
  if (slot < std::ssize(role_->vocabulary.variables)) return static_cast<VariableId>(slot);
  const auto after = std::ranges::upper_bound(first_entries_, slot);
  return static_cast<VariableId>(after - first_entries_.begin()) - 1;
}

Arguments World::KeysOf(Slot slot) const {
  const VariableId variable = VariableIdOf(slot);
  const std::vector<ObjectTypeId>& types = role_->vocabulary.variables[variable].keys;
  if (slot == variable) return {};
  Arguments keys(types.size());
  Slot offset = slot - first_entries_[variable];
  for (size_t i = types.size(); i-- > 0;) {
    keys[i] = objects_.First(types[i]) + static_cast<int>(offset % objects_.Count(types[i]));
    offset /= objects_.Count(types[i]);
  }
  return keys;
}

absl::StatusOr<ObjectId> World::FindObject(std::string_view name, ObjectTypeId type) const {
  const ObjectId object = objects_.Find(name);
  if (objects_.Has(type, object)) return object;
  return Invalid(absl::StrCat(Quoted(name), " is not an object of type ",
                              Quoted(role_->vocabulary.types[type].name)),
                 object == kNoObject && role_->vocabulary.type_ids.contains(name)
                     ? "that is a type: name each of its objects"
                     : DidYouMean(Speller::Brief().Closest(name, objects_.NamesOf(type))));
}

absl::StatusOr<Slot> World::FindSlot(std::string_view name) const {
  const Vocabulary& vocabulary = role_->vocabulary;
  const std::optional<FlatName> parts = SplitFlatName(name);
  if (!parts) return Invalid(Quoted(name) + " is not a name like `health` or `open[lab]`");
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
  Arguments keys;
  for (size_t i = 0; i < variable.keys.size(); ++i) {
    const absl::StatusOr<ObjectId> key = FindObject(parts->keys[i], variable.keys[i]);
    if (!key.ok()) return Within(Quoted(name), key.status());
    keys.push_back(*key);
  }
  return SlotOf(found->second, keys);
}

std::string World::SlotName(Slot slot) const {
  FlatName name = {VariableOf(slot).name};
  for (const ObjectId key : KeysOf(slot)) name.keys.push_back(ObjectName(key));
  return ToString(name);
}

absl::StatusOr<Value> World::Fit(Slot slot, Value value) const {
  if (!value.known()) return value;
  const Variable& variable = VariableOf(slot);
  if (value.type() == Type::kDouble && !std::isfinite(value.as_double())) {
    return Invalid(Quoted(SlotName(slot)) + " cannot be NaN or infinite");
  }
  if (variable.type == Type::kDouble && IsNumber(value.type())) {
    return Value::Double(value.as_number() + 0.0);  // Adding zero turns -0.0 into 0.0.
  }
  if (variable.type == Type::kInt && value.type() == Type::kDouble &&
      IsWholeNumber(value.as_double())) {
    return Value::Int(static_cast<int64_t>(value.as_double()));
  }
  if (value.type() != variable.type) {
    return Invalid(absl::StrCat(Quoted(SlotName(slot)), " is ", WithArticle(variable.type),
                                ", but ", Quoted(ToString(value)), " is ",
                                WithArticle(value.type())));
  }
  if (value.type() != Type::kString) return value;
  const std::string& text = value.as_string();
  if (text.size() > kMaxStringBytes) {
    return Invalid(absl::StrCat("the value of ", Quoted(SlotName(slot)), " is longer than ",
                                kMaxStringBytes, " bytes"));
  }
  if (Utf8Prefix(text) < text.size()) {
    return Invalid("the value of " + Quoted(SlotName(slot)) + " is not UTF-8");
  }
  if (variable.object_type != kNoObjectType) {
    const absl::StatusOr<ObjectId> object = FindObject(text, variable.object_type);
    if (!object.ok()) return Within(Quoted(SlotName(slot)), object.status());
  } else if (!variable.values.empty() && !variable.value_set.contains(text)) {
    Speller speller = Speller::Brief();
    return Invalid(absl::StrCat(Quoted(text), " is not a value of ", Quoted(SlotName(slot))),
                   SuggestValue(text, variable.values, speller));
  }
  return value;
}

absl::StatusOr<Call> World::FindCall(std::string_view action,
                                     std::span<const std::string> arguments) const {
  const auto found = role_->action_ids.find(action);
  if (found == role_->action_ids.end()) {
    return Invalid("the role has no action " + Quoted(action),
                   DidYouMean(Speller::Brief().Closest(action, role_->actions, &Action::name)));
  }
  const std::vector<Parameter>& parameters = role_->actions[found->second].parameters;
  if (arguments.size() != parameters.size()) {
    return Invalid(absl::StrCat(Quoted(action), " takes ", parameters.size(),
                                parameters.size() == 1 ? " argument" : " arguments", ", but has ",
                                arguments.size(), " here"));
  }
  Call call = {.action = found->second};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const absl::StatusOr<ObjectId> object = FindObject(arguments[i], parameters[i].type);
    if (!object.ok()) {
      return Within(Quoted(parameters[i].name) + " of " + Quoted(action), object.status());
    }
    call.arguments.push_back(*object);
  }
  return call;
}

std::string World::CallName(const Call& call) const {
  std::string name = role_->actions[call.action].name;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    absl::StrAppend(&name, i == 0 ? "(" : ", ", ObjectName(call.arguments[i]));
  }
  if (!call.arguments.empty()) name += ')';
  return name;
}

std::string World::Describe(const Expression& expression,
                            std::span<const ObjectId> arguments) const {
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const ObjectId object : arguments) names.push_back(ObjectName(object));
  return surefoot::Describe(expression, role_->vocabulary, names);
}

}  // namespace surefoot
