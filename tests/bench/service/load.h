// Keeps a number of calls going against a server, from one thread.

#pragma once

#include <grpcpp/channel.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "google/protobuf/message_lite.h"

namespace surefoot::bench {

using Channel = std::shared_ptr<grpc::Channel>;

Channel Connect(const std::string& address);

// One caller, who makes one call after another.
class Caller {
 public:
  virtual ~Caller() = default;

  // The next call's first request, or null to retire.
  virtual const google::protobuf::MessageLite* Begin() = 0;
  // Where the next response is to be parsed.
  virtual google::protobuf::MessageLite& response() = 0;
  // The answer to that response, or null if it needs none.
  virtual const google::protobuf::MessageLite* Answer() { return nullptr; }
};

struct Load {
  std::string method;  // As in `/surefoot.v1.PlannerService/Think`.
  bool two_way = false;
  std::vector<std::unique_ptr<Caller>> callers;
  absl::Duration time = absl::InfiniteDuration();  // No call is begun after it.
};

// The times of some kind of event.
class Samples {
 public:
  void Add(absl::Duration time) {
    micros_.push_back(static_cast<float>(absl::ToDoubleMicroseconds(time)));
  }
  int64_t count() const { return std::ssize(micros_); }
  // In microseconds.
  double Percentile(int percent);

 private:
  std::vector<float> micros_;
};

// Spreads the callers over the channels, and returns how long each call took.
// Throws if a call fails.
Samples Drive(const std::vector<Channel>& channels, const Load& load);

[[noreturn]] void Fail(const std::string& why);

}  // namespace surefoot::bench
