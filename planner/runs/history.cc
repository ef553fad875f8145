#include "planner/runs/history.h"

#include "absl/strings/strip.h"

namespace surefoot {

v1::StepResult Brief(const v1::StepResult& row) {
  v1::StepResult brief;
  brief.set_step(row.step());
  brief.set_action(row.action());
  *brief.mutable_arguments() = row.arguments();
  brief.set_status(row.status());
  brief.set_plan(row.plan());
  return brief;
}

void ResultRows::Add(const v1::StepResult& row) {
  constexpr size_t kDetailBytes = 1 << 20;
  constexpr size_t kPageRows = 64;
  if (mode_ == v1::RUN_MODE_THINK && row.status() != v1::STEP_STATUS_EXECUTED) return;
  const size_t bytes = row.ByteSizeLong();
  const bool whole = bytes_ + bytes <= kDetailBytes;
  auto kept = std::make_shared<const v1::StepResult>(whole ? row : Brief(row));
  bytes_ += whole ? bytes : kept->ByteSizeLong();
  if (pages_.empty() || (*pages_.back()).size() == kPageRows) pages_.emplace_back();
  pages_.back().Write().push_back(std::move(kept));
}

void ResultRows::WriteTo(v1::RunResult& result) const {
  for (const CopyOnWrite<Page>& page : pages_) {
    for (const auto& row : *page) *result.add_steps() = *row;
  }
}

std::vector<v1::ServiceMessage> Replay(const v1::Run& run) {
  std::vector<v1::ServiceMessage> messages;
  v1::Started& started = *messages.emplace_back().mutable_started();
  started.set_run_id(run.id());
  started.set_role_version(run.role_version());
  started.set_replay(true);

  ResultRows rows(run.mode());
  auto step = run.steps().begin();
  for (int plan = 0; plan < run.plans_size(); ++plan) {
    *messages.emplace_back().mutable_plan() = run.plans(plan);
    for (; step != run.steps().end() && step->plan() == plan; ++step) {
      *messages.emplace_back().mutable_step_result() = *step;
      rows.Add(*step);
    }
  }
  v1::RunResult& result = *messages.emplace_back().mutable_result() = run.result();
  rows.WriteTo(result);
  return messages;
}

std::string StatusText(v1::StepStatus status) {
  return std::string(absl::StripPrefix(v1::StepStatus_Name(status), "STEP_STATUS_"));
}

std::string Clipped(absl::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  const auto continues_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  while (max_bytes > 0 && continues_character(text[max_bytes])) --max_bytes;
  return absl::StrCat(text.substr(0, max_bytes), "…");
}

}  // namespace surefoot
