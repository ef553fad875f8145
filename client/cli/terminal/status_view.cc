#include "client/cli/terminal/status_view.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "client/cli/terminal/words.h"
#include "planner/base/times.h"

namespace surefoot::cli {
namespace {

Style StyleOf(v1::StatusCode code) {
  switch (code) {
    case v1::STATUS_CODE_DONE:
    case v1::STATUS_CODE_FINISHED:
      return Style::kGood;
    case v1::STATUS_CODE_STUCK:
      return Style::kBad;
    case v1::STATUS_CODE_IN_DOUBT:
      return Style::kWarning;
    default:
      return Style::kAccent;
  }
}

std::string AttemptLine(const v1::Attempt& attempt) {
  std::vector<std::string> awaited(attempt.unobserved().begin(), attempt.unobserved().end());
  for (const v1::Effect& effect : attempt.unconfirmed()) awaited.push_back(effect.variable());
  if (awaited.empty()) {
    return absl::StrCat(StepName(attempt), " keeps the key ", attempt.idempotency_key());
  }
  return absl::StrCat(StepName(attempt), attempt.pending() ? " is pending" : " is unconfirmed",
                      " until ", TimeText(ReadTime(attempt.deadline())), ": ",
                      absl::StrJoin(awaited, ", "));
}

void AddCallLines(const v1::CallRecord& call, std::vector<std::string>& lines) {
  if (call.given_up() || call.misses() > 0) {
    lines.push_back(absl::StrCat(StepName(call), call.given_up() ? " is given up, having" : " has",
                                 " missed ", Count(call.misses(), "time"), ": ", call.last_miss()));
  }
  const absl::Time paused =
      std::max(ReadTime(call.backoff_end_time()), ReadTime(call.cooldown_end_time()));
  if (paused > absl::Now()) {
    lines.push_back(absl::StrCat(StepName(call), " is paused until ", TimeText(paused)));
  }
}

}  // namespace

Span StatusSpan(const v1::InstanceStatus& status) {
  return {ShortName(status.code()), StyleOf(status.code())};
}

std::vector<std::string> MemoryLines(const v1::Instance& instance) {
  std::vector<std::string> lines;
  for (const v1::MemoryEntry& entry : instance.memory()) {
    if (entry.has_attempt()) lines.push_back(AttemptLine(entry.attempt()));
    if (entry.has_call()) AddCallLines(entry.call(), lines);
    if (entry.has_suspension()) {
      lines.push_back(absl::StrCat(entry.suspension().action(), " is suspended, for breaking `",
                                   entry.suspension().invariant(), "`"));
    }
    if (entry.has_undone()) {
      lines.push_back(absl::StrCat("`", entry.undone().condition(), "` is to be restored, for ",
                                   entry.undone().goal()));
    }
    if (entry.has_commitment()) {
      lines.push_back(entry.commitment().goal() + " stays active until it holds");
    }
  }
  return lines;
}

}  // namespace surefoot::cli
