// Reads a YAML tree as typed values, and gathers the mistakes. For example:
//
//   YamlReader reader;
//   const YamlFields fields = reader.Fields(node, "a test", kTestKeys);
//   if (const YamlNode* name = fields["name"]) test.name = reader.Text(*name,
//   "`name`").value_or(""); Diagnostics mistakes = std::move(reader).Finish(filename);

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "planner/expressions/value.h"
#include "planner/formats/yaml.h"

namespace surefoot {

// The values of a map whose keys were checked.
class YamlFields {
 public:
  // Null if the key is absent.
  const YamlNode* operator[](std::string_view key) const;

 private:
  friend class YamlReader;
  absl::InlinedVector<std::pair<std::string_view, const YamlNode*>, 8> fields_;
};

// Each function reports a node of the wrong form, and then returns nothing. `what` names the
// node in that message, as "an action" or "`timeout`" would.
class YamlReader {
 public:
  // Reports any key outside `keys`. A misspelt one still counts, so that no second error follows.
  YamlFields Fields(const YamlNode& node, std::string_view what,
                    std::span<const std::string_view> keys);
  // A map with any keys. Null is an empty map.
  std::span<const YamlEntry> Entries(const YamlNode& node, std::string_view what);
  // Null is an empty list, and a scalar is a list of one.
  std::span<const YamlNode> Items(const YamlNode& node, std::string_view what);

  // Any scalar but null, as it was written.
  std::optional<std::string> Text(const YamlNode& node, std::string_view what);
  // Without quotes, `true` and `false` are bools, numbers are numbers, and null is unknown.
  // All else is a string, `on` and `no` too.
  std::optional<Value> ScalarValue(const YamlNode& node, std::string_view what);
  // Any node as JSON, with its scalars read as above. Null alone, or a mistake, is unknown.
  Value JsonValue(const YamlNode& node);
  std::optional<bool> Bool(const YamlNode& node, std::string_view what);
  std::optional<int64_t> Int(const YamlNode& node, std::string_view what, int64_t least,
                             int64_t most);
  // `90s`, `1h30m`, `3d`, or a number of seconds.
  std::optional<absl::Duration> Duration(const YamlNode& node, std::string_view what);
  // The position of the text among `choices`, in any letter case.
  std::optional<int> Choice(const YamlNode& node, std::string_view what,
                            std::span<const std::string_view> choices);

  void Report(const YamlNode& node, std::string message, std::string hint = "");
  void Report(v1::Diagnostic diagnostic);
  // How many nodes were reported so far, or passed over because the loader had reported them.
  int mistakes() const { return mistakes_; }
  // Whether further mistakes are dropped, so that reading on is wasted.
  bool full() const { return diagnostics_.full(); }
  // In the order of the text.
  Diagnostics Finish(std::string_view filename) &&;

 private:
  void AppendJson(const YamlNode& node, std::string& out);
  std::nullopt_t Expected(const YamlNode& node, std::string_view what, std::string_view form,
                          std::string hint = "");

  DiagnosticList diagnostics_;
  int mistakes_ = 0;
};

// The value that YAML means by `text` without quotes. The error is for a number out of range.
absl::StatusOr<Value> ReadPlainScalar(std::string_view text);

}  // namespace surefoot
