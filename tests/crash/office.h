// A job for workers, and the truth about it. The simulation and the crash suite both run it.
//
// A ticket waits for a decision, is paid if that is an approval, and is closed once its parcel is
// seen to have arrived. So it needs every kind of wake-up: an outside update, the end of a pause or
// of a wait, a visit to measure, a resolved doubt, and a new version of the role.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "surefoot/v1/role_service.pb.h"
#include "surefoot/v1/run_service.pb.h"
#include "surefoot/v1/work.pb.h"

namespace surefoot::crash {

v1::PutRoleRequest TicketRole(int version);

// What really happened. Thread-safe.
class Office {
 public:
  Office(int tickets, uint64_t seed, std::function<absl::Time()> clock);

  int size() const { return static_cast<int>(tickets_.size()); }
  v1::CreateInstanceRequest Creation(int ticket) const;
  // Nothing for a ticket that never gets an answer.
  std::optional<v1::UpdateInstanceRequest> Decision(int ticket) const;

  // Runs a body. Some fail, and some cannot tell whether they took effect.
  v1::ActionResult Perform(const std::string& ticket, const v1::RunAction& call);
  void Measure(const std::string& ticket, google::protobuf::Map<std::string, v1::Value>& report);
  // As an `on_doubt` hook would, by looking at the world.
  v1::ResolveStepRequest Investigate(const std::string& ticket, const v1::Doubt& doubt);
  void CountAssignment(const std::string& ticket);

  // Whether the ticket has come as far as it can. If not, `why` says where it stands.
  bool IsSettled(const v1::Instance& instance, std::string& why) const;
  // What went wrong, apart from a lack of progress. `blows` is how many faults may have cost a
  // ticket a further assignment.
  std::vector<std::string> Audit(int blows) const;

  int assignments() const;
  int doubts() const;

 private:
  struct Ticket {
    std::string decision;
    int payments = 0;
    absl::Time arrival = absl::InfiniteFuture();
    int assignments = 0;
  };

  static std::string NameOf(int ticket);

  const std::function<absl::Time()> clock_;
  mutable std::mutex mutex_;
  std::mt19937_64 random_;
  std::map<std::string, Ticket> tickets_;
  int doubts_ = 0;
};

// A worker's side of one Work stream, without the stream. A body takes effect as soon as its
// RunAction arrives.
class Clerk {
 public:
  explicit Clerk(Office& office) : office_(office) {}

  static v1::WorkRequest Opening(int concurrency);

  struct Reply {
    std::optional<v1::ResolveStepRequest> resolution;  // To send first.
    std::optional<v1::AgentFrame> frame;
  };
  Reply Answer(const v1::ServiceFrame& frame);

  // For the runs that have ended abruptly; with `broken`, also for those that are open.
  std::vector<v1::RecoverRunRequest> TakeRecoveries(bool broken);

 private:
  Office& office_;
  std::map<int64_t, v1::RecoverRunRequest> open_;  // By channel.
  std::vector<v1::RecoverRunRequest> lost_;
};

}  // namespace surefoot::crash
