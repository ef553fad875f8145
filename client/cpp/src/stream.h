#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include "client/cpp/src/work.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"

namespace surefoot::client {

// One call of Work. It closes when it has been without channels for a second. Thread-safe.
//
// One of the threads that wait for a message does the reading for all, since a thread set aside
// for that would double the cost of a lone agent's step.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  explicit Stream(std::shared_ptr<Transport> transport);

  // Returns once the channel is ready.
  void Await(Channel& channel);
  // Reads now and then while nobody waits, until the call has ended. For a thread of its own. A
  // stop only hurries it.
  void Tend(const std::stop_token& stop);
  // While there are more of the first calls than of the second, Tend reads without pause.
  void BeginListening();
  void EndListening() { --listeners_; }
  void Cancel() { context_.TryCancel(); }
  bool finished() const { return finished_; }

  // Null if the stream takes no more channels. Channels must send their first frames in order.
  std::shared_ptr<Channel> NewChannel();
  void Forget(int64_t id);
  void Send(v1::AgentFrame frame, size_t bytes);

 private:
  // These two need the lock, which Poll releases meanwhile. It gives false if nothing happened.
  bool Poll(std::unique_lock<std::mutex>& lock, absl::Duration timeout);
  void PassOnPolling();

  void OnPacket();
  void Deliver(v1::ServiceFrame& frame);
  void OnWritten(bool ok);
  void Tick();
  void Finish();
  void WriteNext();  // With the mutex held.

  const std::shared_ptr<Transport> transport_;
  const std::shared_ptr<grpc::Channel> connection_;
  const absl::Duration opened_ = Uptime();
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::WorkRequest, v1::WorkResponse>> call_;
  std::atomic<bool> finished_ = false;
  std::atomic<int> listeners_ = 0;
  Signal unattended_;  // There are listeners, and nobody polls.

  // Only the thread that polls uses these.
  v1::WorkResponse incoming_;
  absl::Duration heard_ = opened_;
  absl::Duration ticked_ = opened_;
  int ticks_ = 0;
  bool was_idle_ = false;
  std::string trouble_;

  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<Channel>> channels_;
  std::list<Channel*> waiting_;  // For a message, or for their turn to poll.
  bool polling_ = false;
  std::deque<v1::WorkRequest> outbox_;
  size_t last_packet_bytes_ = 0;
  size_t bytes_sent_ = 0;
  int64_t last_id_ = 0;
  bool fresh_ = true;
  bool writing_ = true;  // Its address is the tag of each write, and of the call's start.
  bool writable_ = true;
};

}  // namespace surefoot::client
