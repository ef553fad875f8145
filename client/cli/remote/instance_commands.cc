#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/input/loaded_role.h"
#include "client/cli/input/situation.h"
#include "client/cli/remote/advice.h"
#include "client/cli/remote/commands.h"
#include "client/cli/remote/fetch.h"
#include "client/cli/remote/results.h"
#include "client/cli/terminal/plan_view.h"
#include "client/cli/terminal/status_view.h"
#include "client/cli/terminal/stop_on_interrupt.h"
#include "client/cli/terminal/table.h"
#include "client/cli/terminal/words.h"
#include "google/protobuf/util/message_differencer.h"
#include "planner/base/times.h"

namespace surefoot::cli {
namespace {

// What the flags would change in `instance`.
absl::StatusOr<Situation> ChangesTo(const v1::Instance& instance, const SituationFlags& flags,
                                    const Client& client) {
  const absl::StatusOr<v1::StoredRole> stored = FetchRole(client, instance.role());
  SUREFOOT_TRY(stored.status());
  Situation changes;
  if (!flags.goals.empty()) *changes.mutable_goals() = instance.goals();
  SUREFOOT_TRY(ApplySituation(flags, stored->role(), changes));
  return changes;
}

absl::StatusOr<Situation> InstanceOfProblem(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<LoadedRole> loaded = LoadRole(invocation.files, invocation.json);
  SUREFOOT_TRY(loaded.status());
  if (!loaded->start) {
    return absl::InvalidArgumentError(
        "store a role file with `surefoot role apply`, and name it here with --role");
  }
  ServedRole parts = Split(*loaded);
  const absl::StatusOr<v1::StoredRole> stored = FetchRole(client, parts.role.name());
  SUREFOOT_TRY(stored.status());
  if (!google::protobuf::util::MessageDifferencer::Equals(stored->role(), parts.role)) {
    return absl::FailedPreconditionError(
        absl::StrCat("the stored role ", Quoted(parts.role.name()),
                     " has another domain or another metric than this problem\n"
                     "To replace it: surefoot role apply ",
                     absl::StrJoin(invocation.files, " ")));
  }
  return std::move(parts.instance);
}

void PrintSection(const char* title, const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  Out().Line();
  Out().Line({{title, Style::kBold}});
  for (const std::string& line : lines) Out().Line({"  ", line});
}

std::vector<std::string> DoubtLines(const v1::Instance& instance) {
  std::vector<std::string> lines;
  for (const v1::Doubt& doubt : instance.doubts()) {
    lines.push_back(absl::StrCat(StepName(doubt), ", dispatched ",
                                 TimeText(ReadTime(doubt.dispatch_time())), " with the key ",
                                 doubt.idempotency_key(),
                                 doubt.idempotent() ? " (blocks no run)" : " (blocks new runs)"));
    if (!doubt.cause().empty()) lines.push_back("  cause: " + doubt.cause());
    lines.push_back("  predicted: " + absl::StrJoin(AssignmentTexts(doubt.predicted()), ", "));
    lines.push_back("  " + ResolveAdvice(doubt.run_id(), absl::StrCat(doubt.step())));
  }
  return lines;
}

// Elsewhere the text of json data is left out.
std::vector<std::string> StateLines(const StateMap& state) {
  std::vector<std::string> lines = SortedNames(state);
  for (std::string& line : lines) {
    const v1::Value& value = state.at(line);
    absl::StrAppend(&line, " = ",
                    value.has_json_value() ? Abridged(value.json_value()) : ValueText(value));
  }
  return lines;
}

void PrintInstance(const v1::Instance& instance) {
  Table facts;
  facts.Row({{"Instance", Style::kDim}, {instance.name(), Style::kBold}});
  facts.Row({{"Role", Style::kDim}, instance.role()});
  const v1::InstanceStatus& status = instance.status();
  facts.Row({{"Status", Style::kDim}, StatusSpan(status)});
  facts.Row({{"Why", Style::kDim}, status.reason()});
  facts.Row({{"Since", Style::kDim}, TimeText(ReadTime(status.since()))});
  if (status.has_until()) facts.Row({{"Until", Style::kDim}, TimeText(ReadTime(status.until()))});
  facts.Row({{"Created", Style::kDim}, TimeText(ReadTime(instance.create_time()))});
  facts.Row({{"Etag", Style::kDim}, instance.etag()});
  if (!instance.run_id().empty()) facts.Row({{"Live run", Style::kDim}, instance.run_id()});
  facts.Print(Out());

  std::vector<std::string> objects;
  for (const auto& [type, added] : FromMessage(instance.objects())) {
    objects.push_back(absl::StrCat(type, ": ", absl::StrJoin(added, ", ")));
  }
  std::vector<std::string> goals;
  for (const v1::Goal& goal : instance.goals()) {
    goals.push_back(absl::StrCat(goal.name(), ": ", goal.condition(),
                                 goal.when().empty() ? "" : ", when ", goal.when()));
  }
  PrintSection("Objects", objects);
  PrintSection("State", StateLines(instance.state()));
  PrintSection("Goals", goals);
  PrintSection("Memory", MemoryLines(instance));
  PrintSection("Steps in doubt", DoubtLines(instance));
}

// The service ignores a name that is no object, so that a retry is safe. A person may have
// mistyped.
absl::Status AddRemovals(const std::vector<std::string>& lists, const v1::Instance& instance,
                         v1::UpdateInstanceRequest& request) {
  if (lists.empty()) return absl::OkStatus();
  NameSet added;
  for (const auto& [type, objects] : instance.objects()) {
    added.insert(objects.names().begin(), objects.names().end());
  }
  for (const std::string& list : lists) {
    SUREFOOT_TRY(RequireUtf8(list));
    for (const absl::string_view part : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
      const std::string name(absl::StripAsciiWhitespace(part));
      if (!added.contains(name)) {
        PrintWarning(absl::StrCat(instance.name(), " has no added object ", Quoted(name)));
      }
      request.add_remove_objects(name);
    }
  }
  return absl::OkStatus();
}

}  // namespace

Outcome CreateInstance(const Invocation& invocation, const Client& client) {
  if (invocation.files.empty() && invocation.role.empty()) {
    return absl::InvalidArgumentError("give --role NAME, or a PDDL domain and problem");
  }
  absl::StatusOr<Situation> request = Situation();
  request->set_role(invocation.role);
  if (!invocation.files.empty()) request = InstanceOfProblem(invocation, client);
  SUREFOOT_TRY(request.status());
  const absl::StatusOr<v1::StoredRole> stored = FetchRole(client, request->role());
  SUREFOOT_TRY(stored.status());
  SUREFOOT_TRY(ApplySituation(invocation.situation, stored->role(), *request));
  request->set_name(invocation.name);
  v1::CreateInstanceResponse response;
  SUREFOOT_TRY(client.Call(*request, response));
  return Confirm(
      invocation, response.instance(),
      absl::StrCat("Created the instance ", response.instance().name(), " of ", request->role()));
}

Outcome ShowInstance(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<v1::Instance> instance = FetchInstance(client, invocation.name);
  SUREFOOT_TRY(instance.status());
  if (invocation.json) {
    Out().Json(*instance);
  } else {
    PrintInstance(*instance);
  }
  return Exit::kFine;
}

Outcome SetInstance(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<v1::Instance> instance = FetchInstance(client, invocation.name);
  SUREFOOT_TRY(instance.status());
  const absl::StatusOr<Situation> changes = ChangesTo(*instance, invocation.situation, client);
  SUREFOOT_TRY(changes.status());
  if (changes->state().empty() && changes->objects().empty() &&
      invocation.removed_objects.empty()) {
    return absl::InvalidArgumentError("there is nothing to set: give values, as in `health=80`");
  }
  v1::UpdateInstanceRequest request;
  request.set_name(invocation.name);
  request.set_etag(invocation.etag);
  *request.mutable_state() = changes->state();
  *request.mutable_objects() = changes->objects();
  SUREFOOT_TRY(AddRemovals(invocation.removed_objects, *instance, request));
  v1::UpdateInstanceResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return Confirm(invocation, response, "Updated the instance " + invocation.name);
}

Outcome PlanInstance(const Invocation& invocation, const Client& client) {
  absl::StatusOr<v1::Instance> instance = FetchInstance(client, invocation.name);
  SUREFOOT_TRY(instance.status());
  const absl::StatusOr<Situation> changes = ChangesTo(*instance, invocation.situation, client);
  SUREFOOT_TRY(changes.status());
  v1::PlanRequest request;
  request.set_instance(invocation.name);
  *request.mutable_state() = changes->state();
  *request.mutable_objects() = changes->objects();
  *request.mutable_options() = PlanOptionsFor(invocation.search, *changes);
  const StopOnInterrupt stop;
  const absl::StatusOr<v1::Plan> plan = client.Plan(request, stop.token());
  if (Interrupted()) return Exit::kInterrupted;
  SUREFOOT_TRY(plan.status());
  if (invocation.json) {
    Out().Json(*plan);
  } else {
    for (const auto& [name, value] : changes->state()) (*instance->mutable_state())[name] = value;
    PrintPlan(*plan, instance->state());
  }
  return ReachesEveryGoal(*plan) ? Exit::kFine : Exit::kUnmet;
}

Outcome DeleteInstance(const Invocation& invocation, const Client& client) {
  v1::DeleteInstanceRequest request;
  request.set_name(invocation.name);
  request.set_etag(invocation.etag);
  v1::DeleteInstanceResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return Confirm(invocation, response, "Deleted the instance " + invocation.name);
}

}  // namespace surefoot::cli
