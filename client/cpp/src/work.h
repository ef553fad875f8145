// The Work stream, which carries all of a client's runs and subscriptions as channels.

#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "client/cpp/src/timing.h"
#include "client/cpp/src/transport.h"
#include "surefoot/v1/work.pb.h"

namespace surefoot::client {

class Stream;

// A run or a subscription. Thread-safe, with one reader.
class Channel {
 public:
  struct Received {
    v1::ServiceFrame frame;
    std::shared_ptr<Channel> assigned;  // The channel that an assignment opens.
    bool go_away =
        false;  // In place of a frame: its replica gives out no more work on this stream.
  };

  Channel(std::shared_ptr<Stream> stream, int64_t id) : stream_(std::move(stream)), id_(id) {}

  void Send(v1::AgentFrame frame);
  // Nothing at the end, when `status` says how it ended.
  std::optional<Received> Receive();
  // Asks the service to end it.
  void Leave(const std::string& reason = "");
  // Ends it without waiting for the service, and gives back the assignments that are unread.
  void Abort(absl::Status status = absl::CancelledError("the run was stopped"));

  // The listener is called at the end, on any thread, and must not use the channel. `cut` says that
  // it ended only because its stream did. Once this has returned, an earlier listener is not
  // called.
  void OnEnd(std::function<void(bool cut)> listener);

  // In the same way, the listener is called if the service tells that step's body to stop. Each
  // listener must be taken back, by giving null.
  void OnStopAction(int step, std::function<void()> listener);

  bool ended() const;
  absl::Status status() const;
  // It worked for a while, so whatever ended it is a new outage.
  bool lasted() const;

  // For the stream. A channel is ready when Receive would not wait.
  bool ready() const;
  void WaitUntilReadyOrNudged();
  void Nudge();
  void Deliver(Received received);
  void GoAway();
  void End(absl::Status status, bool cut);

 private:
  const std::shared_ptr<Stream> stream_;
  const int64_t id_;
  const absl::Duration opened_ = Uptime();
  mutable std::mutex mutex_;
  std::condition_variable filled_;
  std::deque<Received> inbox_;
  std::function<void(bool cut)> on_end_;
  std::function<void()> on_stop_action_;
  int stopped_step_ = 0;
  int heeding_step_ = 0;
  std::optional<absl::Status> ending_;
  bool cut_ = false;
  bool answered_ = false;
  bool left_ = false;
  bool nudged_ = false;
  bool serves_ = false;
};

// Opens channels, and a stream for them when there is no fresh one. Thread-safe.
class Work {
 public:
  explicit Work(std::shared_ptr<Transport> transport) : transport_(std::move(transport)) {}
  ~Work();

  std::shared_ptr<Channel> Open(v1::AgentFrame frame);

 private:
  struct Running {
    std::shared_ptr<Stream> stream;
    std::jthread thread;
  };

  const std::shared_ptr<Transport> transport_;
  std::mutex mutex_;
  std::list<Running> streams_;  // The latest is last.
};

}  // namespace surefoot::client
