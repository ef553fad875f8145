#include "planner/formats/yaml_reader.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/spelling.h"
#include "planner/roles/json.h"

namespace surefoot {
namespace {

std::string QuotedList(std::span<const std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text += (text.empty() ? "" : ", ") + Quoted(word);
  return text;
}

// The one of `keys` that `key` is a misspelling of, or another tool's word for; or empty.
std::string_view KeyMeantBy(std::string_view key, std::span<const std::string_view> keys) {
  constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"effect", "postcondition"},
      {"effects", "postcondition"},
      {"post", "postcondition"},
      {"requires", "precondition"},
      {"pre", "precondition"},
      {"when", "precondition"},
      {"condition", "precondition"},
      {"params", "parameters"},
      {"default", "initial"},
      {"variables", "state"},
  });
  for (const auto& [theirs, ours] : kSynonyms) {
    if (key == theirs && std::ranges::count(keys, ours) > 0) return ours;
  }
  return Speller::Brief().Closest(key, keys);
}

std::string HintForStrayKey(const YamlEntry& entry, std::span<const std::string_view> keys) {
  if (entry.value.kind != YamlNode::Kind::kEmpty) return "the keys are " + QuotedList(keys);
  if (entry.key.text.find(':') != std::string::npos) return "put a space after the `:`";
  return "within `{…}` a comma ends a value, so put a value that has commas in quotes";
}

// Nothing if `text` is not written as a number.
template <typename Number, typename... Base>
std::optional<absl::StatusOr<Value>> ReadNumber(std::string_view text, Value (*make)(Number),
                                                Base... base) {
  Number number = 0;
  const auto [stop, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (stop != text.data() + text.size() || text.empty()) return std::nullopt;
  if (error == std::errc()) return make(number);
  return absl::InvalidArgumentError(Quoted(text) + " does not fit in " +
                                    WithArticle(make(0).type()));
}

}  // namespace

absl::StatusOr<Value> ReadPlainScalar(std::string_view text) {
  if (text.empty() || text == "~" || EqualsIgnoringCase(text, "null")) return Value();
  if (EqualsIgnoringCase(text, "true")) return Value::Bool(true);
  if (EqualsIgnoringCase(text, "false")) return Value::Bool(false);
  const std::string_view digits = text.substr(text.front() == '+' || text.front() == '-' ? 1 : 0);
  if (EqualsIgnoringCase(digits, ".inf") || EqualsIgnoringCase(digits, ".nan")) {
    return absl::InvalidArgumentError("a value cannot be NaN or infinite");
  }
  std::optional<absl::StatusOr<Value>> number;
  if ((text.starts_with("0x") || text.starts_with("0o")) && !text.substr(2).starts_with('-')) {
    number = ReadNumber(text.substr(2), &Value::Int, text[1] == 'x' ? 16 : 8);
  } else if (!digits.empty() && (IsDigit(digits.front()) || digits.front() == '.')) {
    const std::string_view signed_digits = text.front() == '+' ? digits : text;
    number = ReadNumber(signed_digits, &Value::Int);
    if (!number) number = ReadNumber(signed_digits, &Value::Double);
  }
  return number ? *std::move(number) : Value::String(std::string(text));
}

const YamlNode* YamlFields::operator[](std::string_view key) const {
  for (const auto& [name, value] : fields_) {
    if (name == key) return value;
  }
  return nullptr;
}

YamlFields YamlReader::Fields(const YamlNode& node, std::string_view what,
                              std::span<const std::string_view> keys) {
  YamlFields fields;
  if (!node.is_map()) Expected(node, what, "a map", "its keys are " + QuotedList(keys));
  for (const YamlEntry& entry : node.entries) {
    if (std::ranges::find(keys, entry.key.text) != keys.end()) {
      fields.fields_.emplace_back(entry.key.text, &entry.value);
    } else if (!diagnostics_.full()) {
      const std::string_view meant = KeyMeantBy(entry.key.text, keys);
      Report(entry.key, "unknown key " + Quoted(entry.key.text) + " in " + std::string(what),
             meant.empty() ? HintForStrayKey(entry, keys) : DidYouMean(meant));
      if (!meant.empty() && node.Find(meant) == nullptr) {
        fields.fields_.emplace_back(meant, &entry.value);
      }
    }
  }
  return fields;
}

std::span<const YamlEntry> YamlReader::Entries(const YamlNode& node, std::string_view what) {
  if (!node.is_map() && !node.is_null()) {
    Expected(node, what, "a map", "write `name: value` for each entry, with no `- ` before it");
  }
  return node.entries;
}

std::span<const YamlNode> YamlReader::Items(const YamlNode& node, std::string_view what) {
  if (node.is_null()) return {};
  if (node.is_scalar()) return {&node, 1};
  if (!node.is_list()) Expected(node, what, "a list", "begin each item with `- `");
  return node.items;
}

std::optional<std::string> YamlReader::Text(const YamlNode& node, std::string_view what) {
  if (node.is_scalar() && !node.is_null()) return node.text;
  return Expected(node, what, "text",
                  node.is_null() ? "fill it in, or remove the key"
                                 : "write it as one value, in quotes if it has brackets or `: `");
}

std::optional<Value> YamlReader::ScalarValue(const YamlNode& node, std::string_view what) {
  if (node.is_null()) return Value();
  if (!node.is_scalar()) return Expected(node, what, "a bool, a number or a string");
  if (node.text.size() > kMaxStringBytes) {
    return Expected(node, what, absl::StrCat("at most ", kMaxStringBytes, " bytes long"));
  }
  if (!node.plain) return Value::String(node.text);
  absl::StatusOr<Value> value = ReadPlainScalar(node.text);
  if (value.ok()) return *std::move(value);
  Report(node, std::string(value.status().message()), "put it in quotes if it is a string");
  return std::nullopt;
}

Value YamlReader::JsonValue(const YamlNode& node) {
  const int mistakes_before = mistakes_;
  std::string text;
  AppendJson(node, text);
  return node.is_null() || mistakes_ > mistakes_before ? Value() : Value::Json(std::move(text));
}

void YamlReader::AppendJson(const YamlNode& node, std::string& out) {
  const auto append_scalar = [&](const Value& value) {
    const absl::StatusOr<Value> json = value.known() ? AsJson(value) : Value::Json("null");
    if (!json.ok()) return Report(node, absl::StrCat("this value ", json.status().message()));
    out += json->as_string();
  };
  if (!node.is_list() && !node.is_map()) {
    return append_scalar(ScalarValue(node, "a value").value_or(Value()));
  }
  out += node.is_list() ? '[' : '{';
  for (const YamlNode& item : node.items) {
    if (&item != node.items.data()) out += ',';
    AppendJson(item, out);
  }
  for (const YamlEntry& entry : node.entries) {
    if (&entry != node.entries.data()) out += ',';
    append_scalar(Value::String(entry.key.text));
    out += ':';
    AppendJson(entry.value, out);
  }
  out += node.is_list() ? ']' : '}';
}

std::optional<bool> YamlReader::Bool(const YamlNode& node, std::string_view what) {
  const Value value = ReadPlainScalar(node.text).value_or(Value());
  if (value.known() && value.type() == Type::kBool) return value.as_bool();
  return Expected(node, what, "`true` or `false`");
}

std::optional<int64_t> YamlReader::Int(const YamlNode& node, std::string_view what, int64_t least,
                                       int64_t most) {
  const Value value = ReadPlainScalar(node.text).value_or(Value());
  if (value.known() && value.type() == Type::kInt && value.as_int() >= least &&
      value.as_int() <= most) {
    return value.as_int();
  }
  return Expected(node, what, absl::StrCat("a whole number from ", least, " to ", most));
}

std::optional<absl::Duration> YamlReader::Duration(const YamlNode& node, std::string_view what) {
  const bool in_seconds = node.text.find_first_not_of("0123456789.") == std::string::npos;
  if (const auto duration = ParseDuration(in_seconds ? node.text + "s" : node.text))
    return duration;
  return Expected(node, what, "a duration", "write it like `500ms`, `30s`, `10m` or `1h30m`");
}

std::optional<int> YamlReader::Choice(const YamlNode& node, std::string_view what,
                                      std::span<const std::string_view> choices) {
  for (int i = 0; i < std::ssize(choices); ++i) {
    if (node.is_scalar() && EqualsIgnoringCase(node.text, choices[i])) return i;
  }
  return Expected(node, what, "one of " + QuotedList(choices),
                  DidYouMean(Speller::Brief().Closest(node.text, choices)));
}

std::nullopt_t YamlReader::Expected(const YamlNode& node, std::string_view what,
                                    std::string_view form, std::string hint) {
  if (node.kind == YamlNode::Kind::kRefused) {
    ++mistakes_;
    return std::nullopt;
  }
  const std::string found = node.is_map()      ? "a map"
                            : node.is_list()   ? "a list"
                            : node.is_scalar() ? Quoted(node.text)
                                               : "empty";
  Report(node, absl::StrCat(std::string(what), " must be ", std::string(form), ", but is ", found),
         std::move(hint));
  return std::nullopt;
}

void YamlReader::Report(const YamlNode& node, std::string message, std::string hint) {
  Report(ErrorAt(node.place, std::move(message), std::move(hint)));
}

void YamlReader::Report(v1::Diagnostic diagnostic) {
  ++mistakes_;
  diagnostics_.Add(std::move(diagnostic));
}

Diagnostics YamlReader::Finish(std::string_view filename) && {
  Diagnostics diagnostics = std::move(diagnostics_).Take();
  Arrange(diagnostics, filename);
  return diagnostics;
}

}  // namespace surefoot
