#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "planner/runs/run.h"
#include "server/base/event_loop.h"
#include "server/instances/instances.h"
#include "server/services/rpc.h"

namespace surefoot::server {

struct Backend;

// Connects one stream of Think or ExecuteViaHandle to a run machine. Every event is an operation
// on the run's instance: the machine decides, the store commits, and only then are the machine's
// other effects carried out. For the loop's tasks.
class LiveRun final : public std::enable_shared_from_this<LiveRun>, private InstanceObserver {
 public:
  using Done = absl::AnyInvocable<void(const absl::Status&)>;

  LiveRun(Backend& backend, RpcPtr rpc, v1::RunMode mode, std::string id);

  // Starts to wait for Start.
  void Open();

  // `done` is called once the run is over, with the store's error if that could not be recorded.
  void Cancel(Done done);
  void WindDown(const absl::Status& cause);
  void Interrupt(const absl::Status& cause);

  const std::string& id() const { return id_; }

 private:
  using Event = absl::AnyInvocable<Effects(Run&, const Moment&)>;
  class Starting;
  class Stepping;

  void Listen();
  void OnMessage(absl::StatusOr<v1::AgentMessage> message);
  void OnFirstMessage(v1::AgentMessage message);
  void Submit(Event event, Done done = nullptr);
  std::optional<InstanceWrite> WriteFor(Effects& effects, const Instance& instance);
  void CarryOut(Effects& effects, const Instance& instance);
  void ProceedOnceWritten();
  void Plan(PlanOrder order);
  void Send(v1::ServiceMessage& message);
  void LogEnding(const Ending& ending) const;
  void Close(const absl::Status& status);
  void OnChange(const Instance* now, std::span<const NamedValue> changed) override;
  absl::Status TakeInObjects(const Instance& instance);
  void EndedElsewhere();

  Backend& backend_;
  const RpcPtr rpc_;
  const v1::RunMode mode_;
  const std::string id_;

  std::string instance_;  // Set when Start arrives.
  std::optional<Run> run_;
  std::shared_ptr<const RoleVersion> role_;
  std::shared_ptr<const World> world_;
  size_t own_objects_ = 0;        // How many the instance adds to it.
  Resident* resident_ = nullptr;  // Set while the run holds the instance.
  bool writing_ = false;          // The instance's next change is this run's own.
  bool ended_in_store_ = false;
  EventLoop::Timer timer_;
  uint64_t waits_ = 0;                // Tells a time-out which wait it was for.
  std::atomic<bool> closed_ = false;  // Workers read it.
};

}  // namespace surefoot::server
