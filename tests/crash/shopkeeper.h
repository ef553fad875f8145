// What an agent of the shop says and enters in its ledger, apart from how its messages travel. Its
// bodies do nothing but enter themselves. It trusts the server: it runs whatever it is sent.

#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "surefoot/v1/instance_service.pb.h"
#include "surefoot/v1/run_service.pb.h"
#include "surefoot/v1/stream.pb.h"
#include "tests/crash/ledger.h"

namespace surefoot::crash {

class Shopkeeper {
 public:
  struct Opening {
    bool think = false;
    v1::Start start;
  };

  Shopkeeper(Ledger& ledger, uint64_t seed);

  // The first message of the next run, which must be sent to that replica.
  Opening Open(const v1::Instance& instance, int replica);
  // Runs any body that the message asks for. Enter `answer` just before sending the result.
  std::optional<v1::AgentMessage> Answer(const v1::ServiceMessage& message);
  // The stream has ended, with `OK` or another reason.
  void Close(const std::string& reason);

 private:
  using Report = google::protobuf::Map<std::string, v1::Value>;

  v1::ActionResult RunBody(const v1::RunAction& body);
  void Measure(Report& report) const { report["measured"].set_int_value(ledger_.size()); }
  int Below(int bound) { return static_cast<int>(random_() % bound); }
  bool OneIn(int times) { return Below(times) == 0; }

  Ledger& ledger_;
  std::mt19937_64 random_;
  std::string request_id_;
  int replica_ = 0;
  std::string run_;
  Report unacknowledged_;
};

// Enters what the instance says of the variables that its agent writes.
void EnterRead(Ledger& ledger, const v1::Instance& instance);

// The truth about the instance's blocking doubts. None of its streams may still be open.
std::vector<v1::ResolveStepRequest> Resolutions(const Ledger& ledger, const v1::Instance& instance);
void EnterResolution(Ledger& ledger, const v1::ResolveStepRequest& request,
                     const v1::ResolveStepResponse& response);

// Enters an error, unless a crash or a failing store explains it.
void EnterError(Ledger& ledger, const std::string& reason, absl::string_view message);

}  // namespace surefoot::crash
