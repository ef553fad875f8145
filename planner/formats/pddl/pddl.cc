#include "planner/formats/pddl.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/formats/pddl/initial_state.h"
#include "planner/formats/pddl/negative_costs.h"
#include "planner/formats/pddl/task.h"
#include "planner/formats/pddl/undefined_goal.h"

namespace surefoot {
namespace {

using pddl::File;

void ReadTask(const pddl::Definition& domain, const pddl::Definition& problem, pddl::Errors& errors,
              PddlProblem& out) {
  pddl::Symbols symbols(domain, &problem, errors);
  RoleFile file = MakeRole(domain, &problem, "", symbols, errors);
  out.definition = std::move(file.definition);
  // The problem's objects were checked as the role's own. They now go to the instance.
  for (v1::ObjectType& type : *out.definition.mutable_types()) type.clear_objects();
  for (const pddl::ObjectSymbol& object : symbols.objects()) {
    if (object.form->file == File::kProblem && !object.named_by_domain) {
      out.objects[symbols.types()[object.type].name].emplace_back(object.form->word);
    } else if (file.role != nullptr) {
      out.definition.mutable_types(object.type)->add_objects(std::string(object.form->word));
    }
  }
  if (file.role != nullptr) {
    auto world = World::Create(std::move(file.role));
    if (world.ok()) {
      out.state.emplace(*std::move(world));
    } else {
      errors.Report(*problem.name, std::string(world.status().message()));
    }
  }
  ReadInitialState(problem.ItemsOf(":init"), symbols, errors, out.state ? &*out.state : nullptr);
  if (!errors.empty() || !out.state) return;
  RefuseNegativeCosts(domain, *out.state, errors);
  if (const absl::Status status = pddl::RequireDefinedGoal(out.definition, *out.state);
      !status.ok()) {
    errors.Report(*problem.Find(":goal"), std::string(status.message()));
  }
}

// Benchmarks often misname their domain, so a wrong name is an error only if the two do not fit.
void CheckDomainName(const pddl::Definition& domain, const pddl::Definition& problem,
                     pddl::Errors& errors) {
  const std::span<const pddl::Form> named = problem.ItemsOf(":domain");
  if (named.empty() || named[0].word == domain.name->word) return;
  const std::string message = absl::StrCat("this problem is for the domain ", Quoted(named[0].word),
                                           ", but was read with ", Quoted(domain.name->word));
  if (errors.empty()) {
    errors.Warn(named[0], message);
  } else {
    errors.Report(named[0], message);
  }
}

}  // namespace

bool LooksLikePddl(std::string_view text) {
  text = Trim(WithoutByteOrderMark(text));
  while (text.starts_with(';')) {
    text = Trim(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  }
  return text.starts_with('(');
}

RoleFile ReadPddlDomain(std::string_view text, std::string_view filename) {
  pddl::Errors errors;
  const pddl::Document document(text, File::kDomain, errors);
  RoleFile file;
  if (const auto domain = ReadDefinition(document, File::kDomain, errors)) {
    pddl::Symbols symbols(*domain, nullptr, errors);
    file = MakeRole(*domain, nullptr, filename, symbols, errors);
  }
  file.diagnostics = errors.Take(File::kDomain, filename);
  return file;
}

PddlProblem ReadPddlProblem(std::string_view text, std::string_view filename,
                            std::string_view domain_text, std::string_view domain_filename) {
  pddl::Errors errors;
  const pddl::Document domain_document(domain_text, File::kDomain, errors);
  const pddl::Document document(text, File::kProblem, errors);
  const auto domain = ReadDefinition(domain_document, File::kDomain, errors);
  const auto problem = ReadDefinition(document, File::kProblem, errors);
  PddlProblem result;
  if (domain && problem) {
    ReadTask(*domain, *problem, errors, result);
    CheckDomainName(*domain, *problem, errors);
  }
  result.warnings = errors.TakeWarnings(filename);
  if (!errors.empty()) result.state.reset();
  result.diagnostics = errors.Take(File::kDomain, domain_filename);
  for (v1::Diagnostic& diagnostic : errors.Take(File::kProblem, filename)) {
    result.diagnostics.push_back(std::move(diagnostic));
  }
  return result;
}

std::string WritePddlPlan(std::span<const Call> steps, double cost, const World& world) {
  std::string text;
  for (const Call& step : steps) {
    absl::StrAppend(&text, "(", world.role().actions[step.action].name);
    for (const ObjectId object : step.arguments)
      absl::StrAppend(&text, " ", world.ObjectName(object));
    text += ")\n";
  }
  const bool unit = std::ranges::all_of(world.role().actions, [](const Action& action) {
    return action.cost.constant == Value::Int(1);
  });
  const bool whole = std::trunc(cost) == cost && cost < 0x1p53;
  const Value total = whole ? Value::Int(static_cast<int64_t>(cost)) : Value::Double(cost);
  return absl::StrCat(text, "; cost = ", ToString(total), unit ? " (unit" : " (general",
                      " cost)\n");
}

}  // namespace surefoot
