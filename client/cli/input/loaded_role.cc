#include "client/cli/input/loaded_role.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/input/file_kind.h"
#include "client/cli/input/files.h"
#include "planner/base/error.h"
#include "planner/formats/pddl.h"
#include "planner/formats/pddl_instance.h"
#include "planner/semantics/messages.h"

namespace surefoot::cli {
namespace {

absl::Status ApplyReport(const StateMap& report, State& state) {
  const absl::StatusOr<Changes> changes = ReadReport(report, state.world());
  if (changes.ok()) state.Apply(*changes);
  return changes.status();
}

}  // namespace

LoadedRole ReadRoleSource(const v1::Source& source, Reading& reading) {
  LoadedRole loaded{ReadRoleFile(source.text(), source.filename())};
  // Only now, as it reads the text again.
  const FileKind kind = loaded.role ? FileKind::kRole : KindOf(source);
  if (kind == FileKind::kScenario || kind == FileKind::kBindings) {
    const bool scenario = kind == FileKind::kScenario;
    v1::Diagnostic mistake = MakeError(
        absl::StrCat("this looks like a ", scenario ? "scenario" : "bindings", " file, not a role"),
        absl::StrCat("`surefoot ", scenario ? "test" : "think", "` runs it"));
    mistake.set_filename(source.filename());
    loaded.diagnostics = {std::move(mistake)};
  }
  reading.Add(source, loaded.diagnostics);
  return loaded;
}

LoadedRole ReadProblem(const v1::Source& domain, const v1::Source& problem, Reading& reading) {
  PddlProblem read =
      ReadPddlProblem(problem.text(), problem.filename(), domain.text(), domain.filename());
  reading.Add(domain, {});
  read.diagnostics.insert(read.diagnostics.end(), read.warnings.begin(), read.warnings.end());
  reading.Add(problem, read.diagnostics);
  LoadedRole loaded;
  loaded.definition = std::move(read.definition);
  if (read.state) loaded.role = read.state->world().shared_role();
  loaded.start = std::move(read.state);
  loaded.problem_objects = std::move(read.objects);
  return loaded;
}

absl::StatusOr<LoadedRole> LoadRole(const std::vector<std::string>& files, bool json) {
  std::vector<v1::Source> sources;
  for (const std::string& file : files) {
    absl::StatusOr<v1::Source> source = ReadSource(file);
    SUREFOOT_TRY(source.status());
    sources.push_back(*std::move(source));
  }
  const bool pddl = LooksLikePddl(sources.front().text()) || files.front().ends_with(".pddl");
  if (files.size() != (pddl ? 2 : 1)) {
    return absl::InvalidArgumentError("give one role file, or a PDDL domain and then a problem");
  }
  Reading reading;
  LoadedRole loaded =
      pddl ? ReadProblem(sources[0], sources[1], reading) : ReadRoleSource(sources[0], reading);
  SUREFOOT_TRY(RefuseMistakes(reading, json));
  return loaded;
}

ServedRole Split(const LoadedRole& loaded) {
  ServedRole parts{loaded.definition};
  parts.instance.set_role(parts.role.name());
  if (loaded.start) {
    parts.instance = TakePddlInstance(parts.role, loaded.problem_objects, *loaded.start);
  }
  return parts;
}

absl::StatusOr<State> StateOf(const LoadedRole& loaded, const Situation& changes) {
  std::optional<State> state = loaded.start;
  if (!state || !changes.objects().empty()) {
    const auto world = World::Create(loaded.role, FromMessage(changes.objects()));
    SUREFOOT_TRY(world.status());
    StateMap values;
    if (state) WriteState(*state, values);
    SUREFOOT_TRY(ApplyReport(values, state.emplace(*world)));
  }
  SUREFOOT_TRY(ApplyReport(changes.state(), *state));
  return *std::move(state);
}

}  // namespace surefoot::cli
