#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/scenarios/scenario.h"
#include "planner/formats/yaml_reader.h"

namespace surefoot::cli {

// Reads the parts of a case that name the role's variables, actions and objects, and reports each
// name or value that the role has no place for.
class NameReader {
 public:
  NameReader(const World& world, YamlReader& reader) : world_(world), reader_(reader) {}

  // A map from variables to values.
  Changes Values(const YamlNode& node, std::string_view what);

  // A list of `heal` and `move(hall, lab)`.
  std::vector<v1::Step> Steps(const YamlNode& node);

  // A script with no effects yet, for the action or the step that `key` names.
  std::optional<Script> ScriptKey(const YamlNode& key);

 private:
  std::optional<Call> ReadCall(const YamlNode& node);

  template <typename T>
  std::optional<T> Checked(const YamlNode& node, absl::StatusOr<T> result) {
    if (result.ok()) return *std::move(result);
    reader_.Report(node, std::string(result.status().message()));
    return std::nullopt;
  }

  const World& world_;
  YamlReader& reader_;
};

}  // namespace surefoot::cli
