// The kinds of caller that the benchmarks use.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "surefoot/v1/planner_service.pb.h"
#include "tests/bench/service/load.h"

namespace surefoot::bench {

// Sends the requests that `next` fills in, until that returns false.
template <typename Request, typename Response>
class Requester final : public Caller {
 public:
  using Next = std::function<bool(Request&)>;

  explicit Requester(Next next) : next_(std::move(next)) {}

  const google::protobuf::MessageLite* Begin() override {
    return next_(request_) ? &request_ : nullptr;
  }
  google::protobuf::MessageLite& response() override { return response_; }

 private:
  Next next_;
  Request request_;
  Response response_;
};

// `callers` of them, all with the same `next`. `method` is as in `RoleService/GetRole`.
template <typename Request, typename Response>
Load Requests(const std::string& method, int callers, absl::Duration time,
              const typename Requester<Request, Response>::Next& next) {
  Load load{.method = "/surefoot.v1." + method, .time = time};
  for (int i = 0; i < callers; ++i) {
    load.callers.push_back(std::make_unique<Requester<Request, Response>>(next));
  }
  return load;
}

// Runs the ten guarded steps of a Stages role again and again, as a client library would: with a
// request id, reporting only what changed, and without asking for the state back.
class Agent final : public Caller {
 public:
  // `instance` names the instance for each run. `steps` gets the time from each body to the next.
  Agent(std::function<std::string()> instance, bool request_ids, Samples& steps)
      : instance_(std::move(instance)), request_ids_(request_ids), steps_(steps) {}

  const google::protobuf::MessageLite* Begin() override {
    static int64_t runs = absl::ToUnixMicros(absl::Now());
    v1::Start& start = *request_.mutable_message()->mutable_start();
    start.set_instance(instance_());
    if (request_ids_) {
      start.set_request_id(absl::StrCat("request-", ++runs));
    } else {
      start.set_attempt_id(absl::StrCat("attempt-", ++runs));  // As the libraries do.
    }
    start.set_state_etag(response_.message().state_etag());
    start.set_omit_final_state(true);
    (*start.mutable_state())["stage"].set_int_value(0);
    return &request_;
  }

  google::protobuf::MessageLite& response() override { return response_; }

  const google::protobuf::MessageLite* Answer() override {
    const v1::ServiceMessage& message = response_.message();
    if (message.has_result() && message.result().steps_size() != kSteps) {
      Fail("a run went wrong: " + message.result().message());
    }
    if (message.has_measure()) {
      request_.mutable_message()->mutable_measurement();
      return &request_;
    }
    if (!message.has_run_action()) return nullptr;
    const absl::Time now = absl::Now();
    if (message.run_action().step() > 1) steps_.Add(now - last_body_);
    last_body_ = now;
    v1::ActionResult& result = *request_.mutable_message()->mutable_action_result();
    result.set_step(message.run_action().step());
    result.set_outcome(v1::OUTCOME_SUCCEEDED);
    *result.mutable_state() = message.run_action().predicted();
    return &request_;
  }

  static constexpr int kSteps = 10;

 private:
  std::function<std::string()> instance_;
  bool request_ids_;
  Samples& steps_;
  absl::Time last_body_;
  v1::ThinkRequest request_;  // ExecuteViaHandle's envelopes have the same wire format.
  v1::ThinkResponse response_;
};

}  // namespace surefoot::bench
