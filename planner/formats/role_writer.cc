#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "planner/base/times.h"
#include "planner/expressions/names.h"
#include "planner/formats/role_yaml.h"
#include "planner/formats/yaml_reader.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

// Keys and their values, both already written as YAML.
using YamlPairs = std::vector<std::pair<std::string, std::string>>;

enum class Context : uint8_t { kBlock, kFlow };

// Whether YAML reads `text` back unchanged without quotes. It errs towards quoting.
bool CanBePlain(std::string_view text, Context context) {
  return !text.empty() && (WordLength(text) > 0 || text.front() == '(') && Trim(text) == text &&
         text.find_first_of(context == Context::kFlow ? ":#,[]{}?" : ":#") == std::string::npos &&
         Printable(text) == text;
}

std::string InDoubleQuotes(const std::string& text) {
  // The language's escapes are YAML's too, but YAML also forbids these two characters.
  return absl::StrReplaceAll(ToString(Value::String(text)),
                             {{"\uFFFE", "\\uFFFE"}, {"\uFFFF", "\\uFFFF"}});
}

// For a field that is text whatever it looks like.
std::string YamlText(const std::string& text, Context context = Context::kBlock) {
  const bool plain = CanBePlain(text, context) && !EqualsIgnoringCase(text, "null") &&
                     InDoubleQuotes(text).find("\\u") == std::string::npos;
  return plain ? text : InDoubleQuotes(text);
}

std::string YamlValue(const v1::Value& message) {
  const Value value = FromMessage(message).value_or(Value());
  if (!value.known()) return "null";
  if (value.is_json()) return absl::StrReplaceAll(value.as_string(), {{"\n", " "}, {"\r", " "}});
  if (value.type() != Type::kString) return ToString(value);
  const bool reads_as_string = ReadPlainScalar(value.as_string()).value_or(Value()) == value;
  return reads_as_string ? YamlText(value.as_string(), Context::kFlow)
                         : InDoubleQuotes(value.as_string());
}

std::string YamlDuration(const google::protobuf::Duration& duration) {
  return absl::FormatDuration(ReadDuration(duration));
}

std::string FlowList(const google::protobuf::RepeatedPtrField<std::string>& items) {
  const auto write = [](std::string* out, const std::string& item) {
    *out += YamlText(item, Context::kFlow);
  };
  return absl::StrCat("[", absl::StrJoin(items, ", ", write), "]");
}

std::string FlowMap(const YamlPairs& pairs) {
  return absl::StrCat("{", absl::StrJoin(pairs, ", ", absl::PairFormatter(": ")), "}");
}

void AddText(YamlPairs& pairs, const char* key, const std::string& text,
             Context context = Context::kBlock) {
  if (!text.empty()) pairs.emplace_back(key, YamlText(text, context));
}

// One item of a top-level list.
std::string BlockItem(const YamlPairs& pairs) {
  return absl::StrCat("  - ", absl::StrJoin(pairs, "\n    ", absl::PairFormatter(": ")), "\n");
}

// One entry of a top-level map. YAML wants a long key marked with `?`.
std::string BlockEntry(const std::string& key, const std::string& value) {
  const std::string written = YamlText(key);
  if (written.size() < 1000) return absl::StrCat("  ", written, ": ", value, "\n");
  return absl::StrCat("  ? ", written, "\n  : ", value, "\n");
}

std::string WriteType(const v1::ObjectType& type) {
  YamlPairs pairs;
  AddText(pairs, "parent", type.parent(), Context::kFlow);
  AddText(pairs, "description", type.description(), Context::kFlow);
  if (pairs.empty()) return BlockEntry(type.name(), FlowList(type.objects()));
  if (!type.objects().empty()) pairs.emplace_back("objects", FlowList(type.objects()));
  return BlockEntry(type.name(), FlowMap(pairs));
}

std::string WriteVariable(const v1::Variable& variable) {
  const Value initial = FromMessage(variable.initial()).value_or(Value());
  const int type =
      (initial.is_json() ? v1::VALUE_TYPE_JSON : variable.type()) - v1::VALUE_TYPE_BOOL;
  YamlPairs pairs;
  if (!variable.object_type().empty()) {
    AddText(pairs, "type", variable.object_type(), Context::kFlow);
  } else if (type >= 0 && type < std::ssize(kValueTypeNames) &&
             (!initial.known() || static_cast<int>(initial.type()) != type)) {
    pairs.emplace_back("type", kValueTypeNames[type]);
  }
  if (!variable.values().empty()) pairs.emplace_back("values", FlowList(variable.values()));
  if (variable.external()) pairs.emplace_back("external", "true");
  AddText(pairs, "description", variable.description(), Context::kFlow);
  std::string key = variable.name();
  if (!variable.keys().empty())
    absl::StrAppend(&key, "[", absl::StrJoin(variable.keys(), ", "), "]");
  if (pairs.empty()) return BlockEntry(key, YamlValue(variable.initial()));
  if (initial.known()) pairs.emplace_back("initial", YamlValue(variable.initial()));
  return BlockEntry(key, FlowMap(pairs));
}

void AddParameters(YamlPairs& pairs, const char* key,
                   const google::protobuf::RepeatedPtrField<v1::Parameter>& parameters) {
  YamlPairs types;
  for (const v1::Parameter& parameter : parameters) {
    types.emplace_back(YamlText(parameter.name(), Context::kFlow),
                       YamlText(parameter.type(), Context::kFlow));
  }
  if (!types.empty()) pairs.emplace_back(key, FlowMap(types));
}

std::string WriteDerived(const v1::DerivedFact& fact) {
  const std::string value(Trim(fact.value()));
  YamlPairs pairs;
  AddText(pairs, "description", fact.description(), Context::kFlow);
  AddParameters(pairs, "parameters", fact.parameters());
  if (pairs.empty()) return BlockEntry(fact.name(), YamlText(value));
  AddText(pairs, "value", value, Context::kFlow);
  return BlockEntry(fact.name(), FlowMap(pairs));
}

std::string WriteGoal(const v1::Goal& goal) {
  YamlPairs pairs;
  AddText(pairs, "name", goal.name());
  AddText(pairs, "description", goal.description());
  AddParameters(pairs, "each", goal.each());
  AddText(pairs, "when", std::string(Trim(goal.when())));
  AddText(pairs, "condition", goal.condition());
  const int priority = goal.priority() - v1::PRIORITY_CRITICAL;
  if (priority >= 0 && priority < std::ssize(kPriorityNames)) {
    pairs.emplace_back("priority", kPriorityNames[priority]);
  }
  AddText(pairs, "utility", std::string(Trim(goal.utility())));
  return BlockItem(pairs);
}

std::string WriteAction(const v1::Action& action) {
  YamlPairs pairs;
  AddText(pairs, "name", action.name());
  AddText(pairs, "description", action.description());
  AddParameters(pairs, "parameters", action.parameters());
  AddText(pairs, "precondition", std::string(Trim(action.precondition())));
  AddText(pairs, "postcondition", std::string(Trim(action.postcondition())));
  if (!action.fulfills().empty()) pairs.emplace_back("fulfills", FlowList(action.fulfills()));
  AddText(pairs, "cost", std::string(Trim(action.cost())));
  if (action.idempotent()) pairs.emplace_back("idempotent", "true");
  if (action.interruptible()) pairs.emplace_back("interruptible", "true");
  if (!action.observes().empty()) pairs.emplace_back("observes", FlowList(action.observes()));
  if (!action.forgets().empty()) pairs.emplace_back("forgets", FlowList(action.forgets()));
  if (action.has_timeout()) pairs.emplace_back("timeout", YamlDuration(action.timeout()));
  if (action.has_within()) pairs.emplace_back("within", YamlDuration(action.within()));
  if (action.has_backoff()) pairs.emplace_back("backoff", YamlDuration(action.backoff()));
  if (action.has_cooldown()) pairs.emplace_back("cooldown", YamlDuration(action.cooldown()));
  if (action.max_attempts() > 0) {
    pairs.emplace_back("max_attempts", absl::StrCat(action.max_attempts()));
  }
  return BlockItem(pairs);
}

template <typename Items, typename Write>
void WriteSection(std::string& out, const char* key, const Items& items, const Write& write) {
  if (!items.empty()) absl::StrAppend(&out, key, ":\n");
  for (const auto& item : items) out += write(item);
}

}  // namespace

std::string WriteRoleYaml(const v1::Role& role) {
  std::string out = absl::StrCat("name: ", YamlText(role.name()), "\n");
  if (!role.description().empty()) {
    absl::StrAppend(&out, "description: ", YamlText(role.description()), "\n");
  }
  WriteSection(out, "types", role.types(), WriteType);
  WriteSection(out, "state", role.state(), WriteVariable);
  for (const auto& [name, value] : std::map<std::string, v1::Value>(role.initial_entries().begin(),
                                                                    role.initial_entries().end())) {
    out += BlockEntry(name, YamlValue(value));
  }
  WriteSection(out, "derived", role.derived(), WriteDerived);
  WriteSection(out, "invariants", role.invariants(),
               [](const std::string& text) { return absl::StrCat("  - ", YamlText(text), "\n"); });
  WriteSection(out, "goals", role.goals(), WriteGoal);
  if (const std::string finish(Trim(role.finish())); !finish.empty()) {
    absl::StrAppend(&out, "finish: ", YamlText(finish), "\n");
  }
  if (role.has_retention()) {
    absl::StrAppend(&out, "retention: ", YamlDuration(role.retention()), "\n");
  }
  WriteSection(out, "actions", role.actions(), WriteAction);
  return out;
}

}  // namespace surefoot
