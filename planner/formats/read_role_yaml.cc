// From a YAML tree to a Role message. CheckRole judges its meaning, and this file leads each
// mistake back to its place.

#include <algorithm>
#include <limits>
#include <utility>

#include "planner/expressions/spelling.h"
#include "planner/formats/role_yaml.h"
#include "planner/formats/yaml_reader.h"
#include "planner/roles/check_vocabulary.h"
#include "planner/roles/flat_name.h"
#include "planner/roles/messages.h"

namespace surefoot {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

// Whether YAML ended the scalar at a comma between parentheses, as in `[min(a, b) > 0]`.
bool IsCutAtComma(const YamlNode& scalar) {
  return scalar.plain && scalar.source.starts_with(scalar.text + ",") &&
         std::ranges::count(scalar.text, '(') > std::ranges::count(scalar.text, ')');
}

class RoleReader {
 public:
  RoleFile Read(const YamlNode& node, std::string_view filename) && {
    file_.places = SourceMap(filename);
    file_.places.Add("", node.place);
    const YamlFields fields = reader_.Fields(node, "a role", kRoleKeys);
    if (node.is_map()) {
      ReadParts(fields);
      Check();
    }
    file_.diagnostics = std::move(reader_).Finish(filename);
    return std::move(file_);
  }

 private:
  void ReadParts(const YamlFields& fields) {
    v1::Role& role = file_.definition;
    ReadText(fields, "", "name", *role.mutable_name());
    ReadDescription(fields, *role.mutable_description());
    for (const YamlEntry& entry : Declarations(fields["types"], "`types`")) ReadType(entry);
    ReadState(Declarations(fields["state"], "`state`"));
    ReadStrings(fields["invariants"], "invariants", "`invariants`", *role.mutable_invariants());
    if (const YamlNode* goals = fields["goals"]) {
      for (const YamlNode& goal : reader_.Items(*goals, "`goals`")) ReadGoal(goal);
    }
    if (const YamlNode* actions = fields["actions"]) {
      for (const YamlNode& action : reader_.Items(*actions, "`actions`")) ReadAction(action);
    }
  }

  // If these cannot be read, every use of a name would be reported too.
  std::span<const YamlEntry> Declarations(const YamlNode* node, std::string_view what) {
    if (node == nullptr) return {};
    if (!node->is_map() && !node->is_null()) {
      malformed_.insert({"state", "invariants", "goals", "actions"});
    }
    return reader_.Entries(*node, what);
  }

  void Check() {
    CheckedRole checked = CheckRole(file_.definition);
    if (reader_.mistakes() == 0) file_.role = std::move(checked.role);
    for (v1::Diagnostic& diagnostic : checked.diagnostics) {
      if (IsReported(diagnostic.field_path())) continue;
      const auto scalar = scalars_.find(diagnostic.field_path());
      if (scalar != scalars_.end() && diagnostic.column() > 0) {
        SetPlace(PlaceWithin(*scalar->second, diagnostic.column() - 1, diagnostic.length()),
                 diagnostic);
        if (IsCutAtComma(*scalar->second)) {
          diagnostic.set_hint("within `{…}` or `[…]` a comma ends a value, so put this in quotes");
        }
      } else {
        file_.places.Locate(diagnostic);
      }
      reader_.Report(std::move(diagnostic));
    }
  }

  // Whether a mistake at `path` only follows from one in the form of the file.
  bool IsReported(std::string_view path) const {
    for (; !path.empty(); path = ParentPath(path)) {
      if (malformed_.contains(path)) return true;
    }
    return false;
  }

  void ReadScalar(const YamlNode& node, std::string path, std::string_view what, std::string& out) {
    file_.places.Add(path, node.place);
    if (std::optional<std::string> text = reader_.Text(node, what)) {
      out = *std::move(text);
      scalars_.emplace(std::move(path), &node);
    } else {
      malformed_.insert(std::move(path));
    }
  }

  void ReadText(const YamlFields& fields, const std::string& owner, const std::string& key,
                std::string& out) {
    const YamlNode* const node = fields[key];
    if (node != nullptr)
      ReadScalar(*node, owner.empty() ? key : owner + "." + key, Quoted(key), out);
  }

  void ReadDescription(const YamlFields& fields, std::string& out) {
    const YamlNode* const node = fields["description"];
    if (node != nullptr && !node->is_null())
      out = reader_.Text(*node, "`description`").value_or("");
  }

  void ReadStrings(const YamlNode* node, const std::string& path, const std::string& what,
                   Strings& out) {
    if (node == nullptr) return;
    file_.places.Add(path, node->place);
    const std::string each = "each of " + what;
    for (const YamlNode& item : reader_.Items(*node, what)) {
      const std::string item_path = ItemPath(path, out.size());
      ReadScalar(item, item_path, each, *out.Add());
    }
  }

  void ReadType(const YamlEntry& entry) {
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
  }

  // `open[room]` declares a variable with keys, and `open[lab]` gives one of its entries. Where a
  // type and an object share a name, the first such key declares.
  void ReadState(std::span<const YamlEntry> entries) {
    NameSet declared;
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
        initial_entries_.push_back(&entry);
      }
    }
    NameMap<const v1::Variable*> variables;
    for (const v1::Variable& variable : file_.definition.state()) {
      variables.try_emplace(variable.name(), &variable);
    }
    for (const YamlEntry* entry : initial_entries_) {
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

  // An entry of no variable is a declaration with an unknown type, or has a misspelt name.
  void DeclareMisspelt(const YamlEntry& entry, const FlatName& name,
                       NameMap<const v1::Variable*>& variables) {
    const auto meant =
        speller_.Closest(name.variable, file_.definition.state(), &v1::Variable::name);
    if (!meant.empty()) {
      reader_.Report(entry.key, "the role has no variable " + Quoted(name.variable),
                     DidYouMean(meant));
      return;
    }
    variables.try_emplace(name.variable, &ReadVariable(entry, name));
  }

  const v1::Variable& ReadVariable(const YamlEntry& entry, const FlatName& name) {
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

  // Returns the initial value's node, if there is one.
  const YamlNode* ReadLongForm(const YamlNode& node, const std::string& path,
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

  void ReadValueType(const YamlNode& node, v1::Variable& variable) {
    const std::optional<std::string> name = reader_.Text(node, "`type`");
    if (!name) return;
    const auto* const built_in = std::ranges::find_if(
        kValueTypeNames, [&](std::string_view other) { return EqualsIgnoringCase(*name, other); });
    if (built_in != kValueTypeNames.end() && (*built_in == *name || !type_names_.contains(*name))) {
      variable.set_type(static_cast<v1::ValueType>(1 + (built_in - kValueTypeNames.begin())));
    } else if (type_names_.contains(*name)) {
      variable.set_type(v1::VALUE_TYPE_STRING);
      variable.set_object_type(*name);
    } else {
      auto meant = speller_.Closest(*name, file_.definition.types(), &v1::ObjectType::name);
      if (meant.empty()) meant = speller_.Closest(*name, kValueTypeNames);
      reader_.Report(node, "unknown type " + Quoted(*name),
                     meant.empty() ? "use `bool`, `int`, `double`, `string` or one of your `types`"
                                   : DidYouMean(meant));
    }
  }

  // Where a string is wanted, `5` and `true` are strings.
  v1::Value ReadInitial(const YamlNode& node, const v1::Variable& variable) {
    const bool wants_string = variable.type() == v1::VALUE_TYPE_STRING ||
                              !variable.values().empty() || variable.initial().has_string_value();
    if (wants_string && node.is_scalar() && !node.is_null()) {
      return ToMessage(Value::String(node.text));
    }
    return ToMessage(reader_.ScalarValue(node, "an initial value").value_or(Value()));
  }

  // Reads what goals and actions share.
  template <typename Message>
  YamlFields ReadNamed(const YamlNode& node, const std::string& path, std::string_view what,
                       std::span<const std::string_view> keys, Message& message) {
    const YamlFields fields = reader_.Fields(node, what, keys);
    if (!node.is_map()) malformed_.insert(path);
    file_.places.Add(path, fields["name"] != nullptr ? fields["name"]->place : node.place);
    ReadText(fields, path, "name", *message.mutable_name());
    ReadDescription(fields, *message.mutable_description());
    return fields;
  }

  void ReadGoal(const YamlNode& node) {
    const std::string path = ItemPath("goals", file_.definition.goals_size());
    v1::Goal& goal = *file_.definition.add_goals();
    const YamlFields fields = ReadNamed(node, path, "a goal", kGoalKeys, goal);
    ReadText(fields, path, "condition", *goal.mutable_condition());
    if (const YamlNode* priority = fields["priority"]) {
      const std::optional<int> choice = reader_.Choice(*priority, "`priority`", kPriorityNames);
      if (choice) goal.set_priority(static_cast<v1::Priority>(1 + *choice));
    }
  }

  void ReadAction(const YamlNode& node) {
    const std::string path = ItemPath("actions", file_.definition.actions_size());
    v1::Action& action = *file_.definition.add_actions();
    const YamlFields fields = ReadNamed(node, path, "an action", kActionKeys, action);
    if (const YamlNode* parameters = fields["parameters"])
      ReadParameters(*parameters, path, action);
    ReadText(fields, path, "precondition", *action.mutable_precondition());
    ReadText(fields, path, "postcondition", *action.mutable_postcondition());
    ReadText(fields, path, "cost", *action.mutable_cost());
    ReadStrings(fields["fulfills"], path + ".fulfills", "`fulfills`", *action.mutable_fulfills());
    if (malformed_.contains(path + ".postcondition")) malformed_.insert(path + ".fulfills");
    if (const YamlNode* idempotent = fields["idempotent"]) {
      action.set_idempotent(reader_.Bool(*idempotent, "`idempotent`").value_or(false));
    }
    if (const YamlNode* attempts = fields["max_attempts"]) {
      constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
      action.set_max_attempts(reader_.Int(*attempts, "`max_attempts`", 1, kMost).value_or(0));
    }
    if (const YamlNode* timeout = fields["timeout"]) {
      file_.places.Add(path + ".timeout", timeout->place);
      if (std::optional<absl::Duration> left = reader_.Duration(*timeout, "`timeout`")) {
        action.mutable_timeout()->set_seconds(absl::IDivDuration(*left, absl::Seconds(1), &*left));
        action.mutable_timeout()->set_nanos(absl::ToInt64Nanoseconds(*left));
      }
    }
  }

  void ReadParameters(const YamlNode& node, const std::string& owner, v1::Action& action) {
    if (!node.is_map() && !node.is_null()) malformed_.insert(owner);
    for (const YamlEntry& entry : reader_.Entries(node, "`parameters`")) {
      const std::string path = ItemPath(owner + ".parameters", action.parameters_size());
      v1::Parameter& parameter = *action.add_parameters();
      parameter.set_name(entry.key.text);
      file_.places.Add(path, entry.key.place);
      ReadScalar(entry.value, path + ".type", "a parameter's type", *parameter.mutable_type());
    }
  }

  RoleFile file_;
  YamlReader reader_;
  Speller speller_;
  NameSet type_names_;
  std::vector<const YamlEntry*> initial_entries_;
  NameMap<const YamlNode*> scalars_;  // By field path.
  NameSet malformed_;                 // Field paths.
};

}  // namespace

RoleFile ReadRole(const YamlNode& node, std::string_view filename) {
  return RoleReader().Read(node, filename);
}

}  // namespace surefoot
