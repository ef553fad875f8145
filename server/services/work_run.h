#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "server/runs/channel.h"
#include "server/runs/live_run.h"
#include "server/services/work_stream.h"

namespace surefoot::server {

// A run on a channel of a Work stream. Subscriptions derive theirs from it. Only Send, broken and
// trace_id are for any thread.
class WorkRun : public RunChannel,
                public WorkStream::Channel,
                public std::enable_shared_from_this<WorkRun> {
 public:
  WorkRun(WorkStream& stream, int64_t number)
      : stream_(stream.shared_from_this()), number_(number) {}

  // Takes its channel, and has the run wait for its Start. It may be refused at once.
  void Open(v1::RunMode mode);
  // See Event::WindDown.
  void WindDown(const absl::Status& cause);

  void Take(v1::AgentFrame& frame) final;
  void Break() final;

  void Receive(Receiver receiver) final;
  void Send(v1::ServiceMessage& message) final;
  void Flush(Callback taken) final { stream_->Flush(std::move(taken)); }
  void Close(const absl::Status& status) final;
  void OnBroken(Callback broken) final;
  bool broken() const final { return broken_ || stream_->broken(); }
  const std::string& trace_id() const final { return stream_->caller().trace_id; }

 protected:
  // May change the Start before the run sees it, or refuse it.
  virtual absl::Status Admit(v1::Start& /*start*/) { return absl::OkStatus(); }
  // On any thread, but never beside another of these calls.
  virtual void OnSend(const v1::ServiceMessage& /*message*/) {}
  // After the channel's last frame.
  virtual void OnClosed(const absl::Status& /*status*/) {}

  // For Admit: a Start under a subscription may leave out its instance, but name no other.
  static absl::Status SetInstance(const std::string& name, v1::Start& start);
  bool first_message_pending() const { return first_; }
  // What the agent gave as its reason for leaving, if anything.
  const std::string& leave_reason() const { return leave_reason_; }

 private:
  struct Arrival {
    absl::StatusOr<std::unique_ptr<v1::AgentMessage>> message;
    bool large = false;
    WorkStream::ReadHold hold;
  };

  absl::StatusOr<std::unique_ptr<v1::AgentMessage>> MessageIn(v1::AgentFrame& frame);
  void Deliver();

  const std::shared_ptr<WorkStream> stream_;
  const int64_t number_;
  std::weak_ptr<LiveRun> live_;
  bool first_ = true;
  bool closed_ = false;
  std::atomic<bool> broken_ = false;
  std::string leave_reason_;

  Receiver receiver_;
  Callback on_broken_;
  // The stream reads no more while a message waits here, or while the run has a large one. So an
  // agent can pile up no more than one packet.
  std::list<Arrival> inbox_;
  std::optional<WorkStream::ReadHold> large_message_;
};

// For a frame with a Start, on a new channel.
void OpenOwnRun(WorkStream& stream, v1::AgentFrame& frame);

}  // namespace surefoot::server
