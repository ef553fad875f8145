// One call of PlannerService.Work: it sorts the agent's frames into channels, and gathers the
// channels' frames into packets. work.proto describes the protocol.

#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/base/event_loop.h"
#include "server/services/rpc.h"
#include "surefoot/v1/work.pb.h"

namespace surefoot::server {

struct Backend;

// For the loop's tasks, but for Send, broken and caller.
class WorkStream : public std::enable_shared_from_this<WorkStream> {
 public:
  // What is behind one channel. The stream keeps it until End.
  class Channel {
   public:
    virtual ~Channel() = default;

    // It may move from the frame.
    virtual void Take(v1::AgentFrame& frame) = 0;
    // No frame will come any more, and none will arrive. It must end, now or soon.
    virtual void Break() = 0;
    // No further work is to begin on this stream.
    virtual void Retire(const absl::Status& /*cause*/) {}
  };

  // While one exists, the stream reads no further packet.
  class ReadHold {
   public:
    explicit ReadHold(std::shared_ptr<WorkStream> stream);
    ReadHold(ReadHold&&) = default;
    ReadHold& operator=(ReadHold&&) = delete;
    ~ReadHold();

   private:
    std::shared_ptr<WorkStream> stream_;
  };

  WorkStream(Backend& backend, RpcPtr rpc);

  void Begin();
  // Tells the agent to go elsewhere, and ends with `cause` once the channels have. The stream goes
  // on taking the agent's own runs for `grace`, since some may be on their way.
  void Retire(const absl::Status& cause, absl::Duration grace = absl::ZeroDuration());

  // For a channel that the service opens.
  int64_t NewNumber() { return --last_own_number_; }
  void Add(int64_t number, std::shared_ptr<Channel> channel);
  void End(int64_t number, const absl::Status& status);

  // A frame waits for Flush, and then for the tasks that are due, whose frames go with it.
  void Send(int64_t number, v1::ServiceFrame& frame);
  void Flush(Rpc::Callback taken = nullptr);

  // Whether the packet being sorted is so large that its memory must be free before the next is
  // read.
  bool packet_is_large() const { return packet_is_large_; }
  bool broken() const { return rpc_->cancelled() || finished_; }
  const Caller& caller() const { return rpc_->caller(); }
  Backend& backend() const { return backend_; }

 private:
  void Read();
  void OnPacket(absl::StatusOr<std::unique_ptr<v1::WorkRequest>> packet, bool large);
  void Sort(std::unique_ptr<v1::WorkRequest> packet, int first, ReadHold hold);
  void Open(v1::AgentFrame& frame);

  void SendPacket(bool even_if_empty);
  void AwaitTaken();
  void Beat();
  void CheckSilence();
  void FinishIfRetired();
  void Finish(const absl::Status& status);
  std::vector<std::shared_ptr<Channel>> AllChannels() const;

  Backend& backend_;
  EventLoop& loop_;
  const RpcPtr rpc_;
  std::shared_ptr<WorkStream> alive_;  // Itself, until Finish has cancelled its timers.
  std::atomic<bool> finished_ = false;

  std::map<int64_t, std::shared_ptr<Channel>> channels_;
  int64_t last_agents_number_ = 0;
  int64_t last_own_number_ = 0;
  int read_holds_ = 0;
  bool packet_is_large_ = false;

  std::mutex mutex_;  // For the next two.
  v1::WorkResponse packet_;
  size_t packet_bytes_ = 0;
  bool send_posted_ = false;
  std::vector<Rpc::Callback> untaken_;
  bool awaiting_taken_ = false;

  bool sent_since_beat_ = false;
  std::optional<absl::Duration> silence_limit_;
  absl::Duration last_heard_;
  absl::Status retired_;  // OK until then.
  bool in_grace_ = false;
  EventLoop::Timer beat_timer_;
  EventLoop::Timer silence_timer_;
  EventLoop::Timer retire_timer_;
};

// The Work streams of one server. For the loop's tasks.
class WorkStreams {
 public:
  explicit WorkStreams(Backend& backend) : backend_(backend) {}

  void Open(RpcPtr rpc);
  // Retires every stream, and refuses new ones with `cause` until Resume.
  void Retire(const absl::Status& cause);
  void Resume() { refusal_ = absl::OkStatus(); }

  // Of Serve and Maintain, on all the streams.
  int subscriptions = 0;

 private:
  Backend& backend_;
  std::vector<std::weak_ptr<WorkStream>> streams_;
  absl::Status refusal_;
};

}  // namespace surefoot::server
