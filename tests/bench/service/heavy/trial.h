// One heavy use of real servers, watched by a caller who has nothing to do with it.

#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "tests/bench/service/heavy/bystander.h"
#include "tests/bench/service/heavy/client.h"
#include "tests/bench/service/target.h"

namespace surefoot::bench {

class Trial {
 public:
  struct Outcome {
    double peak_mb = 0;  // Of the server that took the heavy use.
    Bystander::Waits waits;
    std::string failure;
  };

  // A server that passes this is killed, as it would be in a container.
  static constexpr double kCapMb = 2'000;

  Trial(const Settings& settings, testing::Surefootd::Flags flags);

  // Plays the scene, while the bystander calls the first server and has a run open on the last.
  Outcome Play(void (*scene)(Trial&));

  Client& client() { return client_; }
  Target& target() { return target_; }
  // Sends the bystander away, for a scene that breaks the store.
  void DismissBystander();

 private:
  void EnforceCap(const std::stop_token& stop);

  Target target_;
  Client client_;
  std::optional<Bystander> bystander_;
  Outcome outcome_;
};

// Throws unless the condition holds.
void Require(bool condition, const std::string& what);
void RequireWithin(absl::Duration limit, absl::Duration taken, const std::string& what);

template <typename Work>
absl::Duration TimeOf(const Work& work) {
  const absl::Time start = absl::Now();
  work();
  return absl::Now() - start;
}

// Makes so many calls side by side, each with its number. Any but one may be refused for the load.
void CallAtOnce(int count, const std::function<grpc::Status(int)>& call);

// `PREFIX0`, `PREFIX1` and so on.
std::vector<std::string> Numbered(const std::string& prefix, int count, int first = 0);

}  // namespace surefoot::bench
