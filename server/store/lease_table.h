// Leases say which servers are alive, by the database's clock. A server holds one for all its
// runs, so renewing costs the same however many there are.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/store/database.h"

namespace surefoot::server {

// Makes `owner`'s lease end `duration` from now, and forgets leases that have run out.
absl::Status RenewLease(Database& database, const std::string& owner, absl::Duration duration);

// Up to `limit` instances with a live run whose owner is not `self`, and holds no lease.
absl::StatusOr<std::vector<std::string>> FindAbandonedInstances(Database& database,
                                                                const std::string& self,
                                                                int64_t limit);

}  // namespace surefoot::server
