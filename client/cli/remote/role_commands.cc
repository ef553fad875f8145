#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/input/file_kind.h"
#include "client/cli/input/files.h"
#include "client/cli/input/loaded_role.h"
#include "client/cli/remote/commands.h"
#include "client/cli/remote/fetch.h"
#include "client/cli/remote/results.h"
#include "client/cli/reports.pb.h"
#include "client/cli/terminal/words.h"
#include "planner/base/times.h"
#include "planner/formats/pddl.h"
#include "planner/formats/role_yaml.h"

namespace surefoot::cli {
namespace {

// Reads every file before any is applied, so that one mistake leaves the server as it was.
absl::StatusOr<std::vector<v1::Role>> LoadRoles(const Invocation& invocation) {
  std::vector<v1::Role> roles;
  Reading reading;
  NameMap<std::string> files_by_role;
  std::vector<v1::Source> sources;
  for (const std::string& file : invocation.files) {
    SUREFOOT_ASSIGN_OR_RETURN(sources.emplace_back(), ReadSource(file));
  }
  const auto is_problem = [&](size_t i) {
    return i < sources.size() && LooksLikePddl(sources[i].text()) &&
           KindOf(sources[i]) == FileKind::kProblem;
  };
  for (size_t i = 0; i < sources.size(); ++i) {
    const v1::Source& source = sources[i];
    const std::string& file = invocation.files[i];
    if (is_problem(i)) {
      return absl::InvalidArgumentError(file +
                                        " is a PDDL problem; name its domain just before it");
    }
    // A problem's metric sets the actions' costs, so it is part of the role.
    const bool has_problem = LooksLikePddl(source.text()) && is_problem(i + 1);
    const LoadedRole loaded =
        has_problem ? ReadProblem(source, sources[++i], reading) : ReadRoleSource(source, reading);
    const auto [first, added] = files_by_role.emplace(loaded.definition.name(), file);
    if (loaded.role && !added) {
      return absl::InvalidArgumentError(absl::StrCat(
          first->second, " and ", file, " both define the role ", Quoted(first->first)));
    }
    roles.push_back(Split(loaded).role);
  }
  SUREFOOT_TRY(RefuseMistakes(reading, invocation.json));
  return roles;
}

void PrintImpact(const v1::PutRoleResponse& response) {
  const std::string& name = response.stored().role().name();
  const int64_t version = response.stored().version();
  const v1::RoleImpact& impact = response.impact();
  if (impact.unchanged()) {
    return Out().Line({absl::StrCat(name, " would stay at version ", version)});
  }
  Out().Line(
      {absl::StrCat(name, impact.incompatible() > 0 ? " would be refused as" : " would become",
                    " version ", version, ". It has ", Count(impact.instances(), "instance"))});
  const auto print = [](int64_t count, const char* fate, Style style) {
    if (count > 0) Out().Line({{absl::StrCat("  ", count, " ", fate), style}});
  };
  print(impact.woken(), "at rest would become READY", Style::kPlain);
  print(impact.running(), "running would keep the old version until the run ends", Style::kPlain);
  print(impact.losing_state(), "would lose values", Style::kWarning);
  print(impact.incompatible(), "would not fit", Style::kBad);
  for (const std::string& example : impact.examples()) Out().Line({"    ", example});
}

}  // namespace

Outcome ApplyRoles(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<std::vector<v1::Role>> roles = LoadRoles(invocation);
  SUREFOOT_TRY(roles.status());
  if (roles->size() > 1 && !invocation.etag.empty()) {
    return absl::InvalidArgumentError("an etag is one role's, so give --etag with only that file");
  }
  v1::ListRolesResponse applied;
  DryRunReport dry_run;
  bool would_fail = false;
  for (const v1::Role& role : *roles) {
    v1::PutRoleRequest request;
    *request.mutable_role() = role;
    request.set_etag(invocation.etag);
    request.set_discard_state(invocation.discard_state);
    request.set_dry_run(invocation.dry_run);
    v1::PutRoleResponse response;
    SUREFOOT_TRY(client.Call(request, response));
    if (invocation.dry_run) {
      would_fail |= response.impact().incompatible() > 0;
      if (!invocation.json) PrintImpact(response);
      *dry_run.add_roles() = std::move(response);
      continue;
    }
    *applied.add_roles() = response.stored();
    if (invocation.json) continue;
    Out().Line({absl::StrCat(role.name(), " is at version ", response.stored().version())});
  }
  if (invocation.json && invocation.dry_run) Out().Json(dry_run);
  if (invocation.json && !invocation.dry_run) Out().Json(applied);
  return would_fail ? Exit::kUnmet : Exit::kFine;
}

Outcome ListRoles(const Invocation& invocation, const Client& client) {
  const auto list = FetchAllPages<v1::ListRolesResponse>(client, v1::ListRolesRequest());
  SUREFOOT_TRY(list.status());
  Table table({"ROLE", "VERSION", "GOALS", "ACTIONS", "UPDATED", "DESCRIPTION"});
  for (const v1::StoredRole& stored : list->roles()) {
    const v1::Role& role = stored.role();
    table.Row({{role.name(), Style::kBold},
               absl::StrCat(stored.version()),
               absl::StrCat(role.goals_size()),
               absl::StrCat(role.actions_size()),
               TimeText(ReadTime(stored.update_time())),
               Abridged(role.description().substr(0, role.description().find('\n')))});
  }
  return PrintList(invocation, *list, table, "There are no roles.");
}

Outcome ShowRole(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<v1::StoredRole> stored =
      FetchRole(client, invocation.name, invocation.version);
  SUREFOOT_TRY(stored.status());
  Confirm(invocation, *stored,
          absl::StrCat("# Version ", stored->version(), ", applied ",
                       TimeText(ReadTime(stored->update_time())), ", etag ", stored->etag()));
  if (!invocation.json) Out().Document(WriteRoleYaml(stored->role()));
  return Exit::kFine;
}

Outcome DeleteRole(const Invocation& invocation, const Client& client) {
  v1::DeleteRoleRequest request;
  request.set_name(invocation.name);
  request.set_etag(invocation.etag);
  v1::DeleteRoleResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return Confirm(invocation, response, "Deleted the role " + invocation.name);
}

}  // namespace surefoot::cli
