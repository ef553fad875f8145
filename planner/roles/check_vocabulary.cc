#include "planner/roles/check_vocabulary.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/expressions/limits.h"
#include "planner/roles/flat_name.h"
#include "planner/roles/lookup.h"
#include "planner/roles/value_messages.h"

namespace surefoot {
namespace {

class VocabularyChecker {
 public:
  VocabularyChecker(Role& role, Speller& speller, DiagnosticList& diagnostics)
      : role_(role), vocabulary_(role.vocabulary), speller_(speller), diagnostics_(diagnostics) {}

  std::optional<NameSet> Check(const v1::Role& definition) && {
    CheckTypes(definition);
    for (int i = 0; i < definition.state_size(); ++i) {
      CheckVariable(definition.state(i), ItemPath("state", i));
    }
    if (const absl::Status status = NumberObjectsAndSlots(); !status.ok()) {
      diagnostics_.Add("types", std::string(status.message()));
      return std::nullopt;
    }
    FitInitialValues();
    RefuseNamesakes(role_.objects);
    role_.initial_values = SlotValues(vocabulary_.variables);
    CheckInitialEntries(definition.initial_entries());
    return std::move(refused_);
  }

 private:
  void CheckTypes(const v1::Role& definition) {
    std::vector<int> positions;  // In the definition, by type.
    NameSet objects;
    for (int i = 0; i < definition.types_size(); ++i) {
      const v1::ObjectType& declared = definition.types(i);
      const std::string path = ItemPath("types", i);
      diagnostics_.CheckName(path + ".name", "a type", declared.name(), NameKind::kIdentifier);
      if (!vocabulary_.type_ids.try_emplace(declared.name(), positions.size()).second) {
        diagnostics_.Add(path + ".name", "there are two types named " + Quoted(declared.name()));
        continue;
      }
      positions.push_back(i);
      ObjectType& type = vocabulary_.types.emplace_back(ObjectType{declared.name()});
      for (int j = 0; j < declared.objects_size(); ++j) {
        const std::string& name = declared.objects(j);
        const std::string place = ItemPath(path + ".objects", j);
        if (!diagnostics_.CheckName(place, "an object", name, NameKind::kObject)) continue;
        if (objects.insert(name).second) {
          type.objects.push_back(name);
        } else {
          diagnostics_.Add(place, "there are two objects named " + Quoted(name),
                           "list it once; a type's objects also belong to its `parent`");
        }
      }
    }
    const auto parent_path = [&](int type) {
      return ItemPath("types", positions[type]) + ".parent";
    };
    for (int type = 0; type < std::ssize(positions); ++type) {
      const std::string& parent = definition.types(positions[type]).parent();
      if (!parent.empty()) vocabulary_.types[type].parent = FindType(parent, parent_path(type));
    }
    for (const ObjectTypeId type : BreakCycles()) {
      diagnostics_.Add(parent_path(type),
                       "the type " + Quoted(vocabulary_.types[type].name) + " is its own ancestor");
    }
    for (ObjectTypeId type = 0; type < std::ssize(positions); ++type) {
      ObjectTypeId above = type;
      for (int depth = 0; depth <= kMaxTypeDepth && above != kNoObjectType; ++depth) {
        above = vocabulary_.types[above].parent;
      }
      if (above == kNoObjectType) continue;
      vocabulary_.types[type].parent = kNoObjectType;
      diagnostics_.Add(parent_path(type),
                       absl::StrCat("a type cannot have over ", kMaxTypeDepth, " ancestors"));
    }
  }

  // Returns the types that it took a parent from.
  std::vector<ObjectTypeId> BreakCycles() {
    std::vector<ObjectType>& types = vocabulary_.types;
    std::vector<ObjectTypeId> broken;
    std::vector<ObjectTypeId> reached_from(types.size(), kNoObjectType);
    for (ObjectTypeId start = 0; start < std::ssize(types); ++start) {
      ObjectTypeId type = start;
      for (; type != kNoObjectType && reached_from[type] == kNoObjectType;
           type = types[type].parent) {
        reached_from[type] = start;
      }
      if (type != kNoObjectType && reached_from[type] == start) {
        types[type].parent = kNoObjectType;
        broken.push_back(type);
      }
    }
    return broken;
  }

  ObjectTypeId FindType(const std::string& name, const std::string& path) {
    return FindObjectType(name, vocabulary_, path, speller_, diagnostics_);
  }

  void CheckVariable(const v1::Variable& declared, const std::string& path) {
    const std::string& name = declared.name();
    if (vocabulary_.variable_ids.contains(name)) {
      diagnostics_.Add(path + ".name", "there are two variables named " + Quoted(name),
                       "rename or remove one");
      return;
    }
    bool sound = diagnostics_.CheckName(path + ".name", "a variable", name, NameKind::kIdentifier);
    Variable variable = {.name = name, .external = declared.external()};
    if (declared.keys_size() > static_cast<int>(kMaxArity)) {
      diagnostics_.Add(path + ".keys",
                       absl::StrCat(Quoted(name), " has over ", kMaxArity, " keys"));
      sound = false;
    }
    for (int i = 0; i < declared.keys_size(); ++i) {
      variable.keys.push_back(FindType(declared.keys(i), ItemPath(path + ".keys", i)));
      sound = sound && variable.keys.back() != kNoObjectType;
    }
    if (!declared.object_type().empty()) {
      variable.object_type = FindType(declared.object_type(), path + ".object_type");
      sound = sound && variable.object_type != kNoObjectType;
    }
    CheckValues(declared, path, variable);
    if (!CheckType(declared, path, variable) || !sound) {
      refused_.insert(name);
      return;
    }
    vocabulary_.variable_ids.try_emplace(name, vocabulary_.variables.size());
    vocabulary_.variables.push_back(std::move(variable));
    paths_.push_back(path);
  }

  void CheckValues(const v1::Variable& declared, const std::string& path, Variable& variable) {
    for (int i = 0; i < declared.values_size(); ++i) {
      const std::string& value = declared.values(i);
      if (value.size() > kMaxStringBytes) {
        diagnostics_.Add(ItemPath(path + ".values", i),
                         absl::StrCat("this value is longer than ", kMaxStringBytes, " bytes"));
      } else if (variable.value_set.insert(value).second) {
        variable.values.push_back(value);
      } else {
        diagnostics_.Add(ItemPath(path + ".values", i), Quoted(value) + " is listed twice",
                         "remove one");
      }
    }
    if (!declared.values().empty() && !declared.object_type().empty()) {
      diagnostics_.Add(path + ".values", "a variable that names an object cannot have `values`");
    }
  }

  // Also takes the initial value, as it was given.
  bool CheckType(const v1::Variable& declared, const std::string& path, Variable& variable) {
    absl::StatusOr<Value> initial = FromMessage(declared.initial());
    if (!initial.ok()) {
      diagnostics_.Add(path + ".initial", std::string(initial.status().message()));
      return false;
    }
    variable.initial = *std::move(initial);
    const bool restricted = !declared.values().empty() || !declared.object_type().empty();
    if (!v1::ValueType_IsValid(declared.type())) {
      diagnostics_.Add(path + ".type", absl::StrCat("unknown value type ", declared.type()));
      return false;
    }
    variable.json = declared.type() == v1::VALUE_TYPE_JSON ||
                    (declared.type() == v1::VALUE_TYPE_UNSPECIFIED && variable.initial.is_json());
    if (!variable.json && declared.type() != v1::VALUE_TYPE_UNSPECIFIED) {
      variable.type = static_cast<Type>(declared.type() - v1::VALUE_TYPE_BOOL);
    } else if (variable.json || restricted) {
      variable.type = Type::kString;
    } else if (variable.initial.known()) {
      variable.type = variable.initial.type();
    } else {
      diagnostics_.Add(path + ".type", Quoted(variable.name) + " has no type and no initial value",
                       "give it a value, or a type such as `{type: bool}` to start unknown");
      return false;
    }
    if (!restricted || (variable.type == Type::kString && !variable.json)) return true;
    diagnostics_.Add(path + (declared.values().empty() ? ".object_type" : ".values"),
                     absl::StrCat(Quoted(variable.name), " is ",
                                  variable.json ? "json" : WithArticle(variable.type),
                                  ", and only a string can be limited to certain values"),
                     "make it a string, or bound it with an invariant");
    return false;
  }

  absl::Status NumberObjectsAndSlots() {
    SUREFOOT_ASSIGN_OR_RETURN(role_.objects, ObjectTable::Create(vocabulary_));
    SUREFOOT_ASSIGN_OR_RETURN(role_.slots, SlotLayout::Create(vocabulary_, role_.objects));
    return absl::OkStatus();
  }

  void FitInitialValues() {
    for (VariableId id = 0; id < std::ssize(paths_) && !diagnostics_.full(); ++id) {
      Value& initial = vocabulary_.variables[id].initial;
      absl::StatusOr<Value> fitted = Fit(role_, role_.objects, id, std::move(initial));
      if (!fitted.ok()) {
        diagnostics_.Add(paths_[id] + ".initial", std::string(fitted.status().message()));
      }
      initial = std::move(fitted).value_or(Value());
    }
  }

  // In `at == home`, nothing would tell a variable `home` from an object `home`.
  void RefuseNamesakes(const ObjectTable& objects) {
    for (VariableId id = 0; id < std::ssize(paths_); ++id) {
      const Variable& variable = vocabulary_.variables[id];
      if (variable.object_type == kNoObjectType || !variable.keys.empty()) continue;
      if (objects.Has(objects.RootOf(variable.object_type), objects.Find(variable.name))) {
        diagnostics_.Add(
            paths_[id] + ".name",
            Quoted(variable.name) + " names both an object and a variable that holds one",
            "rename one");
      }
    }
  }

  void CheckInitialEntries(const StateMap& entries) {
    std::vector<const StateMap::value_type*> sorted;  // A map has no order of its own.
    for (const auto& entry : entries) sorted.push_back(&entry);
    std::ranges::sort(sorted, [](const auto* a, const auto* b) { return a->first < b->first; });
    for (const auto* entry : sorted) {
      const std::optional<FlatName> name = SplitFlatName(entry->first);
      if (diagnostics_.full() || (name && refused_.contains(name->variable))) continue;
      const absl::StatusOr<Slot> slot = FindSlot(role_, role_.objects, entry->first);
      absl::StatusOr<Value> value = slot.ok() ? FromMessage(entry->second) : slot.status();
      if (value.ok()) value = Fit(role_, role_.objects, *slot, *std::move(value));
      if (!value.ok()) {
        diagnostics_.Add(EntryPath(entry->first), std::string(value.status().message()));
      } else if (name->keys.empty()) {
        diagnostics_.Add(EntryPath(entry->first), Quoted(entry->first) + " has no keys",
                         "give it an `initial` value instead");
      } else if (role_.initial_values.Has(*slot)) {
        diagnostics_.Add(EntryPath(entry->first), Quoted(entry->first) + " is given twice");
      } else {
        role_.initial_values.Set(*slot, *std::move(value));
      }
    }
  }

  Role& role_;
  Vocabulary& vocabulary_;
  Speller& speller_;
  DiagnosticList& diagnostics_;
  std::vector<std::string> paths_;  // By variable.
  NameSet refused_;
};

}  // namespace

std::optional<NameSet> CheckVocabulary(const v1::Role& definition, Role& role, Speller& speller,
                                       DiagnosticList& diagnostics) {
  return VocabularyChecker(role, speller, diagnostics).Check(definition);
}

ObjectTypeId FindObjectType(const std::string& name, const Vocabulary& vocabulary,
                            const std::string& field_path, Speller& speller,
                            DiagnosticList& diagnostics) {
  const auto found = vocabulary.type_ids.find(name);
  if (found != vocabulary.type_ids.end()) return found->second;
  const std::string_view closest = speller.Closest(name, vocabulary.types, &ObjectType::name);
  diagnostics.Add(field_path, "unknown type " + Quoted(name),
                  closest.empty() ? "declare it under `types`" : DidYouMean(closest));
  return kNoObjectType;
}

std::optional<std::vector<Parameter>> CheckParameters(
    const google::protobuf::RepeatedPtrField<v1::Parameter>& messages, const std::string& path,
    const Vocabulary& vocabulary, Speller& speller, DiagnosticList& diagnostics) {
  if (messages.size() > static_cast<int>(kMaxArity)) {
    diagnostics.Add(path, absl::StrCat("there are over ", kMaxArity, " parameters"));
    return std::nullopt;
  }
  std::vector<Parameter> parameters;
  for (int i = 0; i < messages.size(); ++i) {
    const std::string& name = messages[i].name();
    const std::string place = ItemPath(path, i);
    ObjectTypeId type =
        FindObjectType(messages[i].type(), vocabulary, place + ".type", speller, diagnostics);
    diagnostics.CheckName(place + ".name", "a parameter", name, NameKind::kIdentifier);
    std::string namesake;
    if (std::ranges::count(parameters, name, &Parameter::name) > 0) namesake = "parameter";
    if (vocabulary.derived_by_name.contains(name)) namesake = "derived fact";
    if (vocabulary.variable_ids.contains(name)) namesake = "variable";
    if (!namesake.empty()) {
      diagnostics.Add(place + ".name", Quoted(name) + " is already a " + namesake,
                      "choose another name");
      type = kNoObjectType;
    }
    parameters.push_back({name, type});
  }
  return parameters;
}

std::string EntryPath(const std::string& flat_name) {
  return absl::StrCat("initial_entries[\"", flat_name, "\"]");
}

}  // namespace surefoot
