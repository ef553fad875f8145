#include "client/cli/think/bindings.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "client/cli/input/role_key.h"
#include "planner/expressions/spelling.h"

namespace surefoot::cli {
namespace {

constexpr auto kBindingsKeys =
    std::to_array<std::string_view>({"role", "problem", "actions", "sensors", "on_doubt"});
constexpr auto kSensorKeys = std::to_array<std::string_view>({"run", "test", "timeout"});
constexpr char kBindingsOutline[] =
    "a bindings file has `role: PATH`, and under `actions` a shell command for each action";

std::string ReadCommand(const YamlNode& node, YamlReader& reader) {
  const std::optional<std::string> text = reader.Text(node, "a command");
  if (text && Trim(*text).empty()) {
    reader.Report(node, "this command is empty", "for one that does nothing, write `true`");
  } else if (text && text->find('\0') != std::string::npos) {
    reader.Report(node, "a command cannot hold a NUL character");
  }
  return text.value_or("");
}

// An action without a command is reported at `place`.
void ReadActions(const YamlNode& place, const YamlNode* node, Bindings& bindings,
                 YamlReader& reader) {
  const Role& role = *bindings.loaded.role;
  NameSet meant;
  for (const auto& [key, command] :
       node != nullptr ? reader.Entries(*node, "`actions`") : std::span<const YamlEntry>()) {
    bindings.actions[key.text] = ReadCommand(command, reader);
    if (role.action_ids.contains(key.text)) continue;
    const std::string_view closest =
        Speller::Brief().Closest(key.text, role.actions, &Action::name);
    reader.Report(key, "the role has no action " + Quoted(key.text), DidYouMean(closest));
    meant.emplace(closest);
  }
  for (const Action& action : role.actions) {
    if (bindings.actions.contains(action.name) || meant.contains(action.name)) continue;
    reader.Report(place, "the action " + Quoted(action.name) + " has no command",
                  "add " + Quoted(action.name + ": COMMAND") + " under `actions`");
  }
}

SensorCommand ReadSensor(const YamlNode& node, YamlReader& reader) {
  if (!node.is_map()) return {ReadCommand(node, reader)};
  const YamlFields fields = reader.Fields(node, "a sensor", kSensorKeys);
  SensorCommand sensor{.by_exit_status = fields["test"] != nullptr};
  if (sensor.by_exit_status == (fields["run"] != nullptr)) {
    reader.Report(node, "a sensor needs either `run` or `test`",
                  "`run` prints the value; `test` gives a bool by its exit status");
  } else {
    sensor.text = ReadCommand(*fields[sensor.by_exit_status ? "test" : "run"], reader);
  }
  if (const YamlNode* timeout = fields["timeout"]) {
    sensor.timeout = reader.Duration(*timeout, "`timeout`").value_or(sensor.timeout);
    if (sensor.timeout <= absl::ZeroDuration()) {
      reader.Report(*timeout, "`timeout` must be positive");
    }
  }
  return sensor;
}

void ReadSensors(const YamlNode& node, Bindings& bindings, YamlReader& reader) {
  const Vocabulary& vocabulary = bindings.loaded.role->vocabulary;
  for (const auto& [key, command] : reader.Entries(node, "`sensors`")) {
    const SensorCommand& sensor = bindings.sensors[key.text] = ReadSensor(command, reader);
    const auto id = vocabulary.variable_ids.find(key.text);
    if (id == vocabulary.variable_ids.end()) {
      const std::string_view closest = Speller::Brief().Closest(
          key.text.substr(0, key.text.find('[')), vocabulary.variables, &Variable::name);
      reader.Report(key, "the role has no variable " + Quoted(key.text), DidYouMean(closest));
      continue;
    }
    const Variable& variable = vocabulary.variables[id->second];
    if (variable.external) {
      reader.Report(key, Quoted(key.text) + " is external, so the agent may not report it",
                    "change it with `surefoot instance set`");
    } else if (sensor.by_exit_status && (variable.type != Type::kBool || !variable.keys.empty())) {
      reader.Report(command, "only a bool without keys can go by an exit status",
                    "use `run`, with a command that prints the value");
    }
  }
}

Bindings ReadBindings(const YamlNode& document, const std::string& filename, YamlReader& reader,
                      Reading& reading) {
  if (document.Find("role") == nullptr && document.Find("name") != nullptr) {
    reader.Report(document, "this looks like a role, not a bindings file", kBindingsOutline);
    return {};
  }
  const YamlFields fields = reader.Fields(document, "a bindings file", kBindingsKeys);
  Bindings bindings{ReadRoleKey(document, fields, filename, reader, reading)};
  if (!bindings.loaded.role) return bindings;
  const auto key = std::ranges::find_if(
      document.entries, [&](const YamlEntry& entry) { return &entry.value == fields["actions"]; });
  ReadActions(key == document.entries.end() ? document : key->key, fields["actions"], bindings,
              reader);
  if (const YamlNode* sensors = fields["sensors"]) ReadSensors(*sensors, bindings, reader);
  if (const YamlNode* hook = fields["on_doubt"]) bindings.on_doubt = ReadCommand(*hook, reader);
  return bindings;
}

}  // namespace

Bindings ReadBindingsFile(const v1::Source& source, Reading& reading) {
  const YamlFile yaml = LoadYaml(source.text(), source.filename());
  YamlReader reader;
  for (const v1::Diagnostic& mistake : yaml.diagnostics) reader.Report(mistake);
  Bindings bindings;
  if (!yaml.documents.empty()) {
    bindings = ReadBindings(yaml.documents.front(), source.filename(), reader, reading);
  } else if (yaml.diagnostics.empty()) {
    reader.Report(ErrorAt({}, "the file is empty", kBindingsOutline));
  }
  if (yaml.documents.size() > 1) {
    reader.Report(yaml.documents[1], "a second document begins here", "a bindings file has one");
  }
  reading.Add(source, std::move(reader).Finish(source.filename()));
  return bindings;
}

}  // namespace surefoot::cli
