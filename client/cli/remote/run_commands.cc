#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/input/situation.h"
#include "client/cli/remote/advice.h"
#include "client/cli/remote/commands.h"
#include "client/cli/remote/fetch.h"
#include "client/cli/remote/results.h"
#include "client/cli/terminal/run_view.h"
#include "client/cli/terminal/table.h"
#include "client/cli/terminal/words.h"
#include "planner/base/times.h"

namespace surefoot::cli {
namespace {

constexpr size_t kMostOutputLines = 5;

std::string ModeText(const v1::Run& run) { return absl::AsciiStrToLower(ShortName(run.mode())); }

std::string LengthText(const v1::Run& run) {
  if (!run.has_end_time()) return "";
  return DurationText(ReadTime(run.end_time()) - ReadTime(run.start_time()));
}

void AddStepRows(const v1::Run& run, const v1::StepResult& step, Table& table) {
  constexpr int kStepColumn = 2;
  table.Row(
      {{"+" + DurationText(ReadTime(step.start_time()) - ReadTime(run.start_time())), Style::kDim},
       absl::StrCat(step.step()),
       {StepName(step), Style::kBold},
       StatusSpan(step),
       step.has_duration() ? DurationText(ReadDuration(step.duration())) : ""});
  const std::vector<std::string> output = absl::StrSplit(step.output(), '\n', absl::SkipEmpty());
  const size_t hidden = output.size() - std::min(output.size(), kMostOutputLines);
  if (hidden > 0) table.Remark(kStepColumn, {"| ...", Style::kDim});
  for (size_t i = hidden; i < output.size(); ++i) {
    table.Remark(kStepColumn, {"| " + output[i], Style::kDim});
  }
  for (Span& remark : StepRemarks(step)) table.Remark(kStepColumn, std::move(remark));
  if (step.status() == v1::STEP_STATUS_IN_DOUBT) {
    table.Remark(kStepColumn, ResolveAdvice(run.id(), absl::StrCat(step.step())));
  }
}

void PrintTimeline(const v1::Run& run) {
  Table facts;
  facts.Row({{"Run", Style::kDim}, {run.id(), Style::kBold}});
  facts.Row(
      {{"Instance", Style::kDim},
       absl::StrCat(run.instance(), " (", run.role(), ", version ", run.role_version(), ")")});
  facts.Row({{"Mode", Style::kDim}, ModeText(run)});
  facts.Row({{"Started", Style::kDim}, TimeText(ReadTime(run.start_time()))});
  if (run.has_end_time()) facts.Row({{"Took", Style::kDim}, LengthText(run)});
  facts.Print(Out());
  Out().Line();

  Table timeline({"AT", "#", "STEP", "STATUS", "TOOK"});
  int plans_shown = 0;
  const auto show_plans_below = [&](int end) {
    for (; plans_shown < std::min(end, run.plans_size()); ++plans_shown) {
      timeline.Remark(
          0, {(plans_shown == 0 ? "Plan: " : "Replan: ") + PlanOutline(run.plans(plans_shown)),
              Style::kAccent});
    }
  };
  for (const v1::StepResult& step : run.steps()) {
    show_plans_below(step.plan() + 1);
    AddStepRows(run, step, timeline);
  }
  show_plans_below(run.plans_size());
  timeline.Print(Out());
  Out().Line();
  if (run.has_result()) {
    PrintRunResult(run.result());
  } else {
    Out().Line({"Run ", {"live", Style::kAccent}});
  }
}

}  // namespace

Outcome ListRuns(const Invocation& invocation, const Client& client) {
  v1::ListRunsRequest request;
  request.set_instance(invocation.name);
  request.set_role(invocation.role);
  request.set_failed(invocation.list.failed);
  for (const v1::Failure failure : invocation.list.failures) request.add_failures(failure);
  invocation.list.WriteAges(request);
  v1::ListRunsResponse list;
  do {
    request.set_page_size(std::min(invocation.limit - list.runs_size(), 1000));
    v1::ListRunsResponse page;
    SUREFOOT_TRY(client.Call(request, page));
    list.mutable_runs()->MergeFrom(page.runs());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty() && list.runs_size() < invocation.limit);

  Table table({"RUN", "INSTANCE", "MODE", "STARTED", "TOOK", "RESULT"});
  for (const v1::Run& run : list.runs()) {
    table.Row({{run.id(), Style::kBold},
               run.instance(),
               ModeText(run),
               TimeText(ReadTime(run.start_time())),
               LengthText(run),
               run.has_result() ? ResultSpan(run.result()) : Span("live", Style::kAccent)});
  }
  PrintList(invocation, list, table,
            invocation.list.empty() ? "There are no runs." : "No run matches.");
  if (!request.page_token().empty()) {
    Err().Line({"There are older runs; raise --limit to see them."});
  }
  return Exit::kFine;
}

Outcome ShowRun(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<v1::Run> run = FetchRun(client, invocation.name);
  SUREFOOT_TRY(run.status());
  if (invocation.json) {
    Out().Json(*run);
  } else {
    PrintTimeline(*run);
  }
  return Exit::kFine;
}

Outcome CancelRun(const Invocation& invocation, const Client& client) {
  v1::CancelRunRequest request;
  request.set_run_id(invocation.name);
  SUREFOOT_TRY(client.Call<v1::CancelRunResponse>(request).status());
  // Whether it had ended already, and whether a body was out, is what the operator needs next.
  return ShowRun(invocation, client);
}

Outcome ResolveStep(const Invocation& invocation, const Client& client) {
  const absl::StatusOr<v1::Run> run = FetchRun(client, invocation.name);
  SUREFOOT_TRY(run.status());
  const absl::StatusOr<v1::StoredRole> stored = FetchRole(client, run->role());
  SUREFOOT_TRY(stored.status());
  Situation report;
  SUREFOOT_TRY(ApplySituation(invocation.situation, stored->role(), report));

  v1::ResolveStepRequest request;
  request.set_run_id(invocation.name);
  request.set_step(invocation.step);
  request.set_resolution(invocation.resolution);
  *request.mutable_state() = report.state();
  request.set_accept_prediction(invocation.accept_prediction);
  request.set_message(invocation.message);
  v1::ResolveStepResponse response;
  SUREFOOT_TRY(client.Call(request, response));
  return Confirm(invocation, response.step(),
                 absl::StrCat("Step ", invocation.step, ", ", StepName(response.step()),
                              ", is recorded as ", ShortName(response.step().status())));
}

}  // namespace surefoot::cli
