// One instance on its way to a worker, and back if the worker does nothing with it.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/instances/context.h"
#include "server/instances/operation.h"

namespace surefoot::server {

// What a worker is to do with an instance.
enum class Errand : uint8_t { kRun, kResolveDoubt };

struct Offer {
  std::string name;
  Errand errand = Errand::kRun;
  std::string role_etag;  // Of the version that the worker has bodies for.

  // Set by the offering.
  absl::Time due;                  // The standing's, while nobody else has touched it.
  std::optional<v1::Doubt> doubt;  // For Errand::kResolveDoubt.
  std::string instance;            // A serialized v1::Instance, which may be large.
};

// Completes the offer, if its instance is still due. On a shared store it also keeps other servers'
// workers from the instance for a while. The error is ABORTED if the instance is not due, and
// OUT_OF_RANGE if its role has another version.
std::unique_ptr<Operation> MakeOffering(const ServerContext& context, Offer offer,
                                        absl::AnyInvocable<void(absl::StatusOr<Offer>)> done);

// For an offer that led to no run, or whose doubt may be left. With a `refusal`, the instance is
// offered again after a pause, and otherwise at once.
std::unique_ptr<Operation> MakeTakingBack(const ServerContext& context, Offer offer,
                                          std::optional<std::string> refusal,
                                          absl::AnyInvocable<void()> done);

// RUN_IN_PROGRESS if, since the offer, another run or a new version of the role has come between.
absl::Status CheckOfferStands(const Offer& offer, const InstanceHead& head, absl::Time now);

}  // namespace surefoot::server
