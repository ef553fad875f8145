#include "client/cli/scenarios/name_reader.h"

#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"

namespace surefoot::cli {

Changes NameReader::Values(const YamlNode& node, std::string_view what) {
  Changes changes;
  std::set<Slot> seen;
  for (const auto& [key, given] : reader_.Entries(node, what)) {
    const std::optional<Slot> slot = Checked(key, world_.FindSlot(key.text));
    if (!slot) continue;
    if (!seen.insert(*slot).second) reader_.Report(key, Quoted(key.text) + " is given twice");
    if (world_.VariableOf(*slot).json) {
      const std::optional<Value> data = Checked(given, world_.Fit(*slot, reader_.JsonValue(given)));
      if (data) changes.push_back({*slot, *data});
      continue;
    }
    // Where a string is wanted, `5` and `true` are strings.
    const bool text =
        world_.VariableOf(*slot).type == Type::kString && given.is_scalar() && !given.is_null();
    std::optional<Value> value =
        text ? Value::String(given.text) : reader_.ScalarValue(given, Quoted(key.text));
    if (value) value = Checked(given, world_.Fit(*slot, *value));
    if (value) changes.push_back({*slot, *std::move(value)});
  }
  return changes;
}

std::vector<v1::Step> NameReader::Steps(const YamlNode& node) {
  std::vector<v1::Step> steps;
  for (const YamlNode& item : reader_.Items(node, "`steps`")) {
    const std::optional<Call> call = ReadCall(item);
    if (!call) {
      // The other halves of steps that were cut at their commas would only add to the confusion.
      if (item.text.find('(') != std::string::npos && !item.text.ends_with(')')) break;
      continue;
    }
    v1::Step& step = steps.emplace_back();
    step.set_action(world_.role().actions[call->action].name);
    for (const ObjectId object : call->arguments) step.add_arguments(world_.ObjectName(object));
  }
  return steps;
}

std::optional<Script> NameReader::ScriptKey(const YamlNode& key) {
  const NameMap<ActionId>& actions = world_.role().action_ids;
  if (const auto action = actions.find(key.text); action != actions.end()) {
    return Script{action->second};
  }
  const std::optional<Call> call = ReadCall(key);
  if (!call) return std::nullopt;
  return Script{call->action, call->arguments};
}

std::optional<Call> NameReader::ReadCall(const YamlNode& node) {
  const std::optional<std::string> text = reader_.Text(node, "a step");
  if (!text) return std::nullopt;
  const size_t open = text->rfind('(');
  if (open == std::string::npos || world_.role().action_ids.contains(*text)) {
    return Checked(node, world_.FindCall(*text, {}));
  }
  if (!text->ends_with(')')) {
    reader_.Report(node, "this step has no closing `)`",
                   "within `[…]` or `{…}` a comma ends an item, so put the step in quotes");
    return std::nullopt;
  }
  std::vector<std::string> arguments =
      absl::StrSplit(text->substr(open + 1, text->size() - open - 2), ',', absl::SkipWhitespace());
  for (std::string& argument : arguments) absl::StripAsciiWhitespace(&argument);
  return Checked(node, world_.FindCall(Trim(std::string_view(*text).substr(0, open)), arguments));
}

}  // namespace surefoot::cli
