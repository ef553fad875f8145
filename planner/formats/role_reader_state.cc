// The part of the role reader that reads `types` and `state`.

#include <algorithm>
#include <vector>

#include "planner/formats/role_reader.h"
#include "planner/formats/role_yaml.h"
#include "planner/roles/check_vocabulary.h"
#include "planner/semantics/messages.h"

namespace surefoot {

std::span<const YamlEntry> RoleReader::Declarations(const YamlNode* node, std::string_view what) {
  if (node == nullptr) return {};
  if (!node->is_map() && !node->is_null()) {
    malformed_.insert({"state", "derived", "invariants", "goals", "actions"});
  }
  return reader_.Entries(*node, what);
}

void RoleReader::ReadType(const YamlEntry& entry) {
  const std::string path = ItemPath("types", file_.definition.types_size());
  v1::ObjectType& type = *file_.definition.add_types();
  type.set_name(entry.key.text);
  type_names_.insert(type.name());
  file_.places.Add(path, entry.key.place);
  const YamlNode* objects = &entry.value;
  if (entry.value.is_map()) {
    const YamlFields fields = reader_.Fields(entry.value, "a type", kTypeKeys);
    ReadDescription(fields, *type.mutable_description());
    ReadText(fields, path, "parent", *type.mutable_parent());
    objects = fields["objects"];
  }
  ReadStrings(objects, path + ".objects", "a type's objects", *type.mutable_objects());
  object_names_.insert(type.objects().begin(), type.objects().end());
}

void RoleReader::ReadState(std::span<const YamlEntry> entries) {
  NameSet declared;
  std::vector<const YamlEntry*> initial_entries;
  for (const YamlEntry& entry : entries) declared.insert(entry.key.text);
  for (const YamlEntry& entry : entries) {
    const std::optional<FlatName> name = SplitFlatName(entry.key.text);
    const auto is_type = [&](std::string_view key) { return type_names_.contains(key); };
    if (!name || name->keys.empty()) {
      ReadVariable(entry, {entry.key.text});
    } else if (!declared.contains(name->variable) && std::ranges::all_of(name->keys, is_type)) {
      declared.emplace(name->variable);
      ReadVariable(entry, *name);
    } else {
      initial_entries.push_back(&entry);
    }
  }
  NameMap<const v1::Variable*> variables;
  for (const v1::Variable& variable : file_.definition.state()) {
    variables.try_emplace(variable.name(), &variable);
  }
  for (const YamlEntry* entry : initial_entries) {
    const FlatName name = *SplitFlatName(entry->key.text);
    if (const auto found = variables.find(name.variable); found != variables.end()) {
      file_.places.Add(EntryPath(entry->key.text), entry->key.place);
      (*file_.definition.mutable_initial_entries())[entry->key.text] =
          ReadInitial(entry->value, *found->second);
    } else {
      DeclareMisspelt(*entry, name, variables);
    }
  }
}

void RoleReader::DeclareMisspelt(const YamlEntry& entry, const FlatName& name,
                                 NameMap<const v1::Variable*>& variables) {
  const auto meant = speller_.Closest(name.variable, file_.definition.state(), &v1::Variable::name);
  const auto is_object = [&](std::string_view key) { return object_names_.contains(key); };
  if (!meant.empty() && std::ranges::any_of(name.keys, is_object)) {
    reader_.Report(entry.key, "the role has no variable " + Quoted(name.variable),
                   DidYouMean(meant));
    return;
  }
  variables.try_emplace(name.variable, &ReadVariable(entry, name));
}

const v1::Variable& RoleReader::ReadVariable(const YamlEntry& entry, const FlatName& name) {
  const std::string path = ItemPath("state", file_.definition.state_size());
  v1::Variable& variable = *file_.definition.add_state();
  variable.set_name(std::string(name.variable));
  for (const std::string_view key : name.keys) variable.add_keys(std::string(key));
  file_.places.Add(path, entry.key.place);
  const int mistakes = reader_.mistakes();
  const YamlNode* initial = &entry.value;
  if (entry.value.is_map()) initial = ReadLongForm(entry.value, path, variable);
  if (initial != nullptr) {
    file_.places.Add(path + ".initial", initial->place);
    const v1::Value value = ReadInitial(*initial, variable);
    if (value.kind_case() != v1::Value::KIND_NOT_SET) *variable.mutable_initial() = value;
  }
  if (reader_.mistakes() > mistakes) malformed_.insert(path);
  return variable;
}

const YamlNode* RoleReader::ReadLongForm(const YamlNode& node, const std::string& path,
                                         v1::Variable& variable) {
  const YamlFields fields = reader_.Fields(node, "a variable", kVariableKeys);
  ReadDescription(fields, *variable.mutable_description());
  if (fields["keys"] != nullptr && !variable.keys().empty()) {
    reader_.Report(*fields["keys"], "the keys are already given in brackets", "remove these");
  }
  ReadStrings(fields["keys"], path + ".keys", "`keys`", *variable.mutable_keys());
  ReadStrings(fields["values"], path + ".values", "`values`", *variable.mutable_values());
  if (fields["values"] != nullptr && variable.values().empty() && !fields["values"]->is_map()) {
    reader_.Report(*fields["values"], "`values` is empty", "remove it to allow any string");
  }
  if (const YamlNode* external = fields["external"]) {
    variable.set_external(reader_.Bool(*external, "`external`").value_or(false));
  }
  if (const YamlNode* type = fields["type"]) {
    file_.places.Add(path + ".type", type->place);
    ReadValueType(*type, variable);
    // A type guessed from the initial value would only lead to more mistakes.
    if (variable.type() == v1::VALUE_TYPE_UNSPECIFIED) return nullptr;
  }
  return fields["initial"];
}

void RoleReader::ReadValueType(const YamlNode& node, v1::Variable& variable) {
  const std::optional<std::string> name = reader_.Text(node, "`type`");
  if (!name) return;
  const auto* const built_in = std::ranges::find_if(
      kValueTypeNames, [&](std::string_view other) { return EqualsIgnoringCase(*name, other); });
  // A role's own type may be called `json`, or differ from a built-in one in letter case.
  const bool is_own = type_names_.contains(*name) &&
                      (built_in == kValueTypeNames.end() || *built_in != *name || *name == "json");
  if (built_in != kValueTypeNames.end() && !is_own) {
    variable.set_type(static_cast<v1::ValueType>(1 + (built_in - kValueTypeNames.begin())));
  } else if (is_own) {
    variable.set_type(v1::VALUE_TYPE_STRING);
    variable.set_object_type(*name);
  } else {
    auto meant = speller_.Closest(*name, file_.definition.types(), &v1::ObjectType::name);
    if (meant.empty()) meant = speller_.Closest(*name, kValueTypeNames);
    reader_.Report(node, "unknown type " + Quoted(*name),
                   meant.empty()
                       ? "use `bool`, `int`, `double`, `string`, `json` or one of your `types`"
                       : DidYouMean(meant));
  }
}

v1::Value RoleReader::ReadInitial(const YamlNode& node, const v1::Variable& variable) {
  if (variable.type() == v1::VALUE_TYPE_JSON) return ToMessage(reader_.JsonValue(node));
  const bool wants_string = variable.type() == v1::VALUE_TYPE_STRING ||
                            !variable.values().empty() || variable.initial().has_string_value();
  if (wants_string && node.is_scalar() && !node.is_null()) {
    return ToMessage(Value::String(node.text));
  }
  return ToMessage(reader_.ScalarValue(node, "an initial value").value_or(Value()));
}

}  // namespace surefoot
