#include "server/runs/open_runs.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"

namespace surefoot::server {

std::shared_ptr<LiveRun> OpenRuns::Open(std::shared_ptr<RunChannel> channel, v1::RunMode mode) {
  if (room() == 0) {
    channel->Close(draining_ ? ShuttingDown()
                             : Error(v1::ERROR_REASON_OVERLOADED,
                                     absl::StrCat("this server has its limit of ",
                                                  context_.server.options.max_runs,
                                                  " runs open; retry later")));
    return nullptr;
  }
  const std::string id = context_.server.ids.NewText();
  auto run = std::make_shared<LiveRun>(context_, allowance_, std::move(channel), mode, id,
                                       [this, id] { Remove(id); });
  runs_[id] = run;
  metrics_.open_runs.Increment();
  run->Open();
  return run;
}

int OpenRuns::room() const {
  return draining_ ? 0 : context_.server.options.max_runs - static_cast<int>(runs_.size());
}

std::shared_ptr<LiveRun> OpenRuns::Find(const std::string& id) const {
  const auto found = runs_.find(id);
  return found == runs_.end() ? nullptr : found->second;
}

void OpenRuns::Remove(const std::string& id) {
  runs_.erase(id);
  metrics_.open_runs.Decrement();
  if (runs_.empty() && drained_) std::exchange(drained_, nullptr)();
}

void OpenRuns::Drain(absl::AnyInvocable<void()> done) {
  draining_ = true;
  if (runs_.empty()) return done();
  drained_ = std::move(done);
  context_.server.loop.After(context_.server.options.shutdown_grace, [this] {
    for (const std::shared_ptr<LiveRun>& run : All()) run->Interrupt(ShuttingDown());
  });
  for (const std::shared_ptr<LiveRun>& run : All()) run->WindDown(ShuttingDown());
}

// A copy, because a run that ends removes itself.
std::vector<std::shared_ptr<LiveRun>> OpenRuns::All() const {
  std::vector<std::shared_ptr<LiveRun>> all;
  all.reserve(runs_.size());
  for (const auto& [id, run] : runs_) all.push_back(run);
  return all;
}

absl::Status ShuttingDown() {
  return Error(v1::ERROR_REASON_SHUTTING_DOWN, "the server is shutting down");
}

}  // namespace surefoot::server
