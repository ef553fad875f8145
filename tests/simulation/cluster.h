#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/simulation/network.h"
#include "tests/support/scratch_folder.h"

namespace surefoot::simulation {

// The servers, their store and their network, and all that goes wrong with them. Most seeds have
// two replicas. The others have one server, with its store to itself.
class Cluster {
 public:
  // The servers' clocks differ by up to `skew`.
  Cluster(uint64_t seed, const Plant& plant, absl::Duration skew);

  // Returns whether `done` came true in time.
  bool RunUntil(absl::Duration limit, const std::function<bool()>& done);
  void RunFor(absl::Duration time);
  // For a while, commits fail and servers are paused, cut off, drained and crashed.
  void RunStorm();

  template <typename Response>
  Response CallUntilDone(const std::string& method, const google::protobuf::Message& request) {
    std::optional<Response> answer;
    while (!answer && errors_.Entries().empty()) {
      bool ended = false;
      network_.Call<Response>(network_.AnyReplica(), method, request, [&](const auto& response) {
        ended = true;
        answer = response;
      });
      RunUntil(absl::InfiniteDuration(), [&] { return ended; });
    }
    return answer.value_or(Response());
  }

  int crashes = 0;

 protected:
  const testing::ScratchFolder folder_;
  crash::Ledger errors_{folder_ / "errors"};
  Scheduler scheduler_;
  const bool shared_;
  SimulatedStore store_;
  std::vector<std::unique_ptr<Replica>> replicas_;
  Network network_{scheduler_, replicas_, errors_};

 private:
  void RestartIfDue(std::unique_ptr<Replica>& replica);
  void Strike(std::unique_ptr<Replica>& replica);

  const absl::Duration skew_;
};

}  // namespace surefoot::simulation
