#include "planner/formats/role_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/formats/role_yaml.h"

namespace surefoot {
namespace {

// Whether YAML ended the scalar at a comma between parentheses, as in `[min(a, b) > 0]`.
bool IsCutAtComma(const YamlNode& scalar) {
  return scalar.plain && scalar.source.starts_with(scalar.text + ",") &&
         std::ranges::count(scalar.text, '(') > std::ranges::count(scalar.text, ')');
}

}  // namespace

RoleFile ReadRole(const YamlNode& node, std::string_view filename) {
  return RoleReader().Read(node, filename);
}

RoleFile RoleReader::Read(const YamlNode& node, std::string_view filename) && {
  file_.places = SourceMap(filename);
  file_.places.Add("", node.place);
  const YamlFields fields = reader_.Fields(node, "a role", kRoleKeys);
  if (node.is_map()) {
    ReadParts(fields);
    if (!reader_.full()) Check();
  }
  file_.diagnostics = std::move(reader_).Finish(filename);
  return std::move(file_);
}

void RoleReader::ReadParts(const YamlFields& fields) {
  v1::Role& role = file_.definition;
  ReadText(fields, "", "name", *role.mutable_name());
  ReadDescription(fields, *role.mutable_description());
  for (const YamlEntry& entry : Declarations(fields["types"], "`types`")) ReadType(entry);
  ReadState(Declarations(fields["state"], "`state`"));
  for (const YamlEntry& entry : Declarations(fields["derived"], "`derived`")) ReadDerived(entry);
  ReadStrings(fields["invariants"], "invariants", "`invariants`", *role.mutable_invariants());
  ReadText(fields, "", "finish", *role.mutable_finish());
  RefuseBlank(fields, "finish");
  ReadDuration(fields, "", "retention", [&] { return role.mutable_retention(); });
  if (const YamlNode* goals = fields["goals"]) {
    for (const YamlNode& goal : reader_.Items(*goals, "`goals`")) {
      if (!reader_.full()) ReadGoal(goal);
    }
  }
  if (const YamlNode* actions = fields["actions"]) {
    for (const YamlNode& action : reader_.Items(*actions, "`actions`")) {
      if (!reader_.full()) ReadAction(action);
    }
  }
}

void RoleReader::Check() {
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

bool RoleReader::IsReported(std::string_view path) const {
  for (; !path.empty(); path = ParentPath(path)) {
    if (malformed_.contains(path)) return true;
  }
  return false;
}

void RoleReader::ReadScalar(const YamlNode& node, std::string path, std::string_view what,
                            std::string& out) {
  file_.places.Add(path, node.place);
  if (std::optional<std::string> text = reader_.Text(node, what)) {
    out = *std::move(text);
    scalars_.emplace(std::move(path), &node);
  } else {
    malformed_.insert(std::move(path));
  }
}

void RoleReader::ReadText(const YamlFields& fields, const std::string& owner,
                          const std::string& key, std::string& out) {
  const YamlNode* const node = fields[key];
  if (node != nullptr) ReadScalar(*node, owner.empty() ? key : owner + "." + key, Quoted(key), out);
}

void RoleReader::ReadDescription(const YamlFields& fields, std::string& out) {
  const YamlNode* const node = fields["description"];
  if (node != nullptr && !node->is_null()) out = reader_.Text(*node, "`description`").value_or("");
}

void RoleReader::ReadStrings(const YamlNode* node, const std::string& path, const std::string& what,
                             Strings& out) {
  if (node == nullptr) return;
  file_.places.Add(path, node->place);
  const std::string each = "each of " + what;
  for (const YamlNode& item : reader_.Items(*node, what)) {
    const std::string item_path = ItemPath(path, out.size());
    ReadScalar(item, item_path, each, *out.Add());
  }
}

void RoleReader::ReadDuration(const YamlFields& fields, const std::string& owner,
                              const std::string& key,
                              absl::FunctionRef<google::protobuf::Duration*()> place) {
  const YamlNode* const node = fields[key];
  if (node == nullptr) return;
  file_.places.Add(owner.empty() ? key : owner + "." + key, node->place);
  if (const auto duration = reader_.Duration(*node, Quoted(key)))
    WriteDuration(*duration, *place());
}

void RoleReader::RefuseBlank(const YamlFields& fields, std::string_view key) {
  const YamlNode* const given = fields[key];
  if (given == nullptr || !given->is_scalar() || !Trim(given->text).empty()) return;
  reader_.Report(*given, Quoted(key) + " is blank", "fill it in, or remove the key");
}

template <typename Message>
YamlFields RoleReader::ReadNamed(const YamlNode& node, const std::string& path,
                                 std::string_view what, std::span<const std::string_view> keys,
                                 Message& message) {
  const YamlFields fields = reader_.Fields(node, what, keys);
  if (!node.is_map()) {
    malformed_.insert(path);
  } else if (fields["name"] == nullptr) {
    reader_.Report(node, std::string(what) + " needs a name", "give it a `name`");
    malformed_.insert(path + ".name");
  }
  file_.places.Add(path, fields["name"] != nullptr ? fields["name"]->place : node.place);
  ReadText(fields, path, "name", *message.mutable_name());
  ReadDescription(fields, *message.mutable_description());
  return fields;
}

void RoleReader::ReadDerived(const YamlEntry& entry) {
  const std::string path = ItemPath("derived", file_.definition.derived_size());
  v1::DerivedFact& fact = *file_.definition.add_derived();
  fact.set_name(entry.key.text);
  file_.places.Add(path, entry.key.place);
  if (fact.name().find('[') != std::string::npos) {
    reader_.Report(entry.key, "a derived fact has parameters, not keys",
                   "write `near: {parameters: {r: room}, value: …}`");
    malformed_.insert(path);
    fact.set_name(fact.name().substr(0, fact.name().find('[')));
    return;
  }
  if (!entry.value.is_map()) {
    return ReadScalar(entry.value, path + ".value", Quoted(fact.name()), *fact.mutable_value());
  }
  const YamlFields fields = reader_.Fields(entry.value, "a derived fact", kDerivedKeys);
  ReadDescription(fields, *fact.mutable_description());
  ReadParameters(fields, path, "parameters", *fact.mutable_parameters());
  ReadText(fields, path, "value", *fact.mutable_value());
}

void RoleReader::ReadGoal(const YamlNode& node) {
  const std::string path = ItemPath("goals", file_.definition.goals_size());
  v1::Goal& goal = *file_.definition.add_goals();
  const YamlFields fields = ReadNamed(node, path, "a goal", kGoalKeys, goal);
  ReadParameters(fields, path, "each", *goal.mutable_each());
  ReadText(fields, path, "when", *goal.mutable_when());
  ReadText(fields, path, "condition", *goal.mutable_condition());
  ReadText(fields, path, "utility", *goal.mutable_utility());
  for (const char* key : {"when", "utility"}) RefuseBlank(fields, key);
  if (const YamlNode* priority = fields["priority"]) {
    const std::optional<int> choice = reader_.Choice(*priority, "`priority`", kPriorityNames);
    if (choice) goal.set_priority(static_cast<v1::Priority>(1 + *choice));
  }
}

void RoleReader::ReadAction(const YamlNode& node) {
  const std::string path = ItemPath("actions", file_.definition.actions_size());
  v1::Action& action = *file_.definition.add_actions();
  const YamlFields fields = ReadNamed(node, path, "an action", kActionKeys, action);
  ReadParameters(fields, path, "parameters", *action.mutable_parameters());
  ReadText(fields, path, "precondition", *action.mutable_precondition());
  ReadText(fields, path, "postcondition", *action.mutable_postcondition());
  ReadText(fields, path, "cost", *action.mutable_cost());
  ReadStrings(fields["fulfills"], path + ".fulfills", "`fulfills`", *action.mutable_fulfills());
  ReadStrings(fields["observes"], path + ".observes", "`observes`", *action.mutable_observes());
  ReadStrings(fields["forgets"], path + ".forgets", "`forgets`", *action.mutable_forgets());
  for (const char* key : {"precondition", "postcondition", "cost"}) RefuseBlank(fields, key);
  if (malformed_.contains(path + ".postcondition")) malformed_.insert(path + ".fulfills");
  if (const YamlNode* idempotent = fields["idempotent"]) {
    action.set_idempotent(reader_.Bool(*idempotent, "`idempotent`").value_or(false));
  }
  if (const YamlNode* interruptible = fields["interruptible"]) {
    action.set_interruptible(reader_.Bool(*interruptible, "`interruptible`").value_or(false));
  }
  if (const YamlNode* attempts = fields["max_attempts"]) {
    constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
    action.set_max_attempts(reader_.Int(*attempts, "`max_attempts`", 1, kMost).value_or(0));
  }
  ReadDuration(fields, path, "timeout", [&] { return action.mutable_timeout(); });
  ReadDuration(fields, path, "within", [&] { return action.mutable_within(); });
  ReadDuration(fields, path, "backoff", [&] { return action.mutable_backoff(); });
  ReadDuration(fields, path, "cooldown", [&] { return action.mutable_cooldown(); });
}

void RoleReader::ReadParameters(const YamlFields& fields, const std::string& owner,
                                const std::string& key,
                                google::protobuf::RepeatedPtrField<v1::Parameter>& out) {
  const YamlNode* const node = fields[key];
  if (node == nullptr) return;
  if (!node->is_map() && !node->is_null()) malformed_.insert(owner);
  for (const YamlEntry& entry : reader_.Entries(*node, Quoted(key))) {
    const std::string path = ItemPath(absl::StrCat(owner, ".", key), out.size());
    v1::Parameter& parameter = *out.Add();
    parameter.set_name(entry.key.text);
    file_.places.Add(path, entry.key.place);
    ReadScalar(entry.value, path + ".type", "a parameter's type", *parameter.mutable_type());
  }
}

}  // namespace surefoot
