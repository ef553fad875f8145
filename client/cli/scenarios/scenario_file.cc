#include "client/cli/scenarios/scenario_file.h"

#include <array>
#include <string_view>
#include <utility>

#include "client/cli/input/role_key.h"
#include "client/cli/scenarios/case_reader.h"

namespace surefoot::cli {
namespace {

constexpr auto kScenarioKeys = std::to_array<std::string_view>({"role", "problem", "tests"});

Scenario ReadScenario(const YamlNode& document, const std::string& filename, YamlReader& reader,
                      Reading& reading) {
  if (document.Find("role") == nullptr && document.Find("name") != nullptr) {
    reader.Report(document, "this looks like a role, not a scenario",
                  "a scenario file has `role: PATH` and a list of `tests`");
    return {};
  }
  const YamlFields fields = reader.Fields(document, "a scenario", kScenarioKeys);
  const LoadedRole loaded = ReadRoleKey(document, fields, filename, reader, reading);
  Scenario scenario{filename, Split(loaded).role};
  const YamlNode* tests = fields["tests"];
  if (document.is_map() &&
      (tests == nullptr || tests->is_null() || (tests->is_list() && tests->items.empty()))) {
    reader.Report(tests == nullptr ? document : *tests, "this scenario has no cases",
                  "list them under `tests`");
  } else if (loaded.role) {
    for (const YamlNode& node : reader.Items(*tests, "`tests`")) {
      scenario.cases.push_back(ReadCase(node, loaded, reader));
    }
  }
  return scenario;
}

}  // namespace

std::vector<Scenario> ReadScenarioFile(const v1::Source& source, Reading& reading) {
  const YamlFile yaml = LoadYaml(source.text(), source.filename());
  YamlReader reader;
  for (const v1::Diagnostic& mistake : yaml.diagnostics) reader.Report(mistake);
  if (yaml.documents.empty() && yaml.diagnostics.empty()) {
    reader.Report(ErrorAt({}, "the file is empty", "a scenario has a `role` and `tests`"));
  }
  std::vector<Scenario> scenarios;
  scenarios.reserve(yaml.documents.size());
  for (const YamlNode& document : yaml.documents) {
    scenarios.push_back(ReadScenario(document, source.filename(), reader, reading));
  }
  reading.Add(source, std::move(reader).Finish(source.filename()));
  return scenarios;
}

}  // namespace surefoot::cli
