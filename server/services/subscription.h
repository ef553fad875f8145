#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "server/services/work_run.h"
#include "server/services/work_stream.h"

namespace surefoot::server {

// What Serve and Maintain share: a channel under which the service opens others, and which ends
// after the last of them. For the loop's tasks.
class Subscription : public WorkStream::Channel {
 public:
  Subscription(WorkStream& stream, int64_t number);

  void Take(v1::AgentFrame& frame) final;
  void Break() final { Stop(absl::CancelledError()); }
  void Retire(const absl::Status& cause) final { Stop(cause); }

 protected:
  // Returns false for a frame that does not belong on its channel.
  virtual bool OnFrame(v1::AgentFrame& frame) = 0;
  // Once. From now on it must assign nothing.
  virtual void OnStop() = 0;

  // Opens the channel `number` for the agent. `run` is null for a doubt.
  void OpenAssignment(int64_t number, v1::Assignment assignment,
                      const std::shared_ptr<WorkRun>& run);
  void OnAssignmentEnded(int64_t number);
  // It ends with `status` once its assignments have.
  void Stop(const absl::Status& status);
  bool stopped() const { return ending_.has_value(); }

  const std::shared_ptr<WorkStream> stream_;
  Backend& backend_;
  const int64_t number_;

 private:
  void EndIfDone();

  std::map<int64_t, std::weak_ptr<WorkRun>> assignments_;
  std::optional<absl::Status> ending_;
  bool ended_ = false;
};

// serve.cc and maintain.cc
void OpenServe(WorkStream& stream, int64_t number, v1::Serve request);
void OpenMaintain(WorkStream& stream, int64_t number, const v1::Maintain& request);

}  // namespace surefoot::server
