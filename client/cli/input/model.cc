#include "client/cli/input/model.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/input/files.h"
#include "planner/formats/pddl.h"
#include "planner/roles/messages.h"
#include "planner/runs/error.h"

namespace surefoot::cli {
namespace {

absl::Status ApplyReport(const StateMap& report, State& state) {
  const absl::StatusOr<Changes> changes = ReadReport(report, state.world());
  if (changes.ok()) state.Apply(*changes);
  return changes.status();
}

}  // namespace

Model ReadModel(const v1::Source& source, Reading& reading) {
  Model model{ReadRoleFile(source.text(), source.filename())};
  reading.Add(source, model.diagnostics);
  return model;
}

Model ReadProblem(const v1::Source& domain, const v1::Source& problem, Reading& reading) {
  PddlProblem read =
      ReadPddlProblem(problem.text(), problem.filename(), domain.text(), domain.filename());
  reading.Add(domain, {});
  reading.Add(problem, read.diagnostics);
  Model model;
  model.definition = std::move(read.definition);
  if (read.state) model.role = read.state->world().shared_role();
  model.start = std::move(read.state);
  model.problem_objects = std::move(read.objects);
  return model;
}

absl::StatusOr<Model> LoadModel(const std::vector<std::string>& files, bool json) {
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
  Model model =
      pddl ? ReadProblem(sources[0], sources[1], reading) : ReadModel(sources[0], reading);
  SUREFOOT_TRY(RefuseMistakes(reading, json));
  return model;
}

bool IsPddlProblem(const v1::Source& source) {
  if (!LooksLikePddl(source.text())) return false;
  // The second word outside comments, as in `(define (problem p1)`.
  int words = 0;
  for (const absl::string_view line : absl::StrSplit(source.text(), absl::ByAnyChar("\r\n"))) {
    const absl::string_view code = absl::StripPrefix(line.substr(0, line.find(';')), "\uFEFF");
    for (const absl::string_view word :
         absl::StrSplit(code, absl::ByAnyChar(" \t()"), absl::SkipEmpty())) {
      if (++words == 2) return absl::EqualsIgnoreCase(word, "problem");
    }
  }
  return false;
}

ServedModel Split(const Model& model) {
  ServedModel parts{model.definition};
  parts.instance.set_role(parts.role.name());
  if (!model.start) return parts;
  parts.instance.mutable_goals()->Swap(parts.role.mutable_goals());
  WriteState(*model.start, *parts.instance.mutable_state());
  for (const auto& [type, names] : model.problem_objects) {
    (*parts.instance.mutable_objects())[type].mutable_names()->Add(names.begin(), names.end());
  }
  return parts;
}

absl::StatusOr<State> StateOf(const Model& model, const Situation& changes) {
  std::optional<State> state = model.start;
  if (!state || !changes.objects().empty()) {
    const auto world = World::Create(model.role, FromMessage(changes.objects()));
    SUREFOOT_TRY(world.status());
    StateMap values;
    if (state) WriteState(*state, values);
    SUREFOOT_TRY(ApplyReport(values, state.emplace(*world)));
  }
  SUREFOOT_TRY(ApplyReport(changes.state(), *state));
  return *std::move(state);
}

}  // namespace surefoot::cli
