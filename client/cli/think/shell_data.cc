#include "client/cli/think/shell_data.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/input/situation.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/json.h"
#include "client/cli/terminal/words.h"
#include "google/protobuf/wrappers.pb.h"
#include "surefoot/value.h"

namespace surefoot::cli {
namespace {

// The system refuses to start a program with a few times this much.
constexpr size_t kMostExportedBytes = 512 << 10;
constexpr size_t kMostVariableBytes = 128 << 10;  // Linux refuses one that is longer.
constexpr size_t kBytesPerVariable = sizeof(char*) + 2;

std::string JsonString(const std::string& text) {
  google::protobuf::StringValue wrapped;
  wrapped.set_value(text);
  return ToJson(wrapped, JsonLayout::kOneLine);
}

std::string BareText(const v1::Value& value) {
  if (value.has_json_value()) return value.json_value();
  return value.has_string_value() ? value.string_value() : ValueText(value);
}

}  // namespace

void Export(const std::string& prefix, const std::string& name, const std::string* text,
            Variables& environment) {
  const std::string variable = prefix + absl::StrReplaceAll(name, {{"-", "_"}});
  const bool fits =
      std::ranges::all_of(variable, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  if (fits && text != nullptr && !absl::StrContains(*text, '\0')) {
    environment[variable] = *text;
  } else {
    environment.erase(variable);
  }
}

void ExportValues(const std::string& prefix, const StateMap& values, Variables& environment) {
  std::vector<std::pair<std::string, std::string>> texts;
  for (const auto& [name, value] : values) {
    Export(prefix, name, nullptr, environment);
    if (client::IsUnknown(value) || absl::StrContains(name, '[')) continue;
    texts.emplace_back(name, BareText(value));
  }
  std::ranges::sort(texts, {},
                    [](const auto& entry) { return std::pair(entry.second.size(), entry.first); });
  size_t bytes = 0;
  for (const auto& [name, text] : texts) {
    const size_t size = prefix.size() + name.size() + text.size() + kBytesPerVariable;
    bytes += size;
    if (bytes > kMostExportedBytes || size > kMostVariableBytes) {
      PrintWarning(prefix + name +
                   " and longer values are not set, as the environment has no room for them");
      return;
    }
    Export(prefix, name, &text, environment);
  }
}

std::string StateJson(const StateMap& state) {
  // google.protobuf.Struct would round ints above 2^53.
  std::vector<std::string> members = SortedNames(state);
  for (std::string& member : members) {
    const v1::Value& value = state.at(member);
    std::string text = client::IsUnknown(value) ? "null" : BareText(value);
    if (value.has_string_value()) text = JsonString(value.string_value());
    member = absl::StrCat(JsonString(member), ":", text);
  }
  return absl::StrCat("{", absl::StrJoin(members, ","), "}\n");
}

StateMap ParseReport(const v1::Role& role, absl::string_view text) {
  StateMap report;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    std::pair<std::string, std::string> sides = absl::StrSplit(line, absl::MaxSplits('=', 1));
    auto& [name, value] = sides;
    absl::StripAsciiWhitespace(&name);
    absl::StripAsciiWhitespace(&value);
    if (absl::StrContains(line, '=')) {
      report[name] = ParseValue(role, name, value);
    } else if (!name.empty()) {
      report[name] = v1::Value();
    }
  }
  return report;
}

absl::StatusOr<StateMap> ParseReading(const v1::Role& role, const std::string& variable,
                                      absl::string_view printed) {
  const auto declared =
      std::find_if(role.state().begin(), role.state().end(),
                   [&](const v1::Variable& other) { return other.name() == variable; });
  if (!declared->keys().empty()) {
    StateMap reading = ParseReport(role, printed);
    for (const auto& [name, value] : reading) {
      if (client::VariableOf(name) == variable) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          "it printed `", name, "`, where a line such as `", variable, "[KEY]=VALUE` belongs"));
    }
    return reading;
  }
  StateMap reading;
  reading[variable] = ParseValue(role, variable, absl::StripAsciiWhitespace(printed));
  if (printed.empty() && !HoldsText(role, variable)) {
    return absl::InvalidArgumentError(
        "it printed nothing (for a bool that goes by the exit status, write `{test: COMMAND}`)");
  }
  return reading;
}

}  // namespace surefoot::cli
