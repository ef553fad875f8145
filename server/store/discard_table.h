// The values that a new version of a role discards.
//
// There may be millions, too many to delete in the transaction that stores the version. So their
// names are listed beforehand, under the version's etag. A list counts from the moment that its
// version is current: ReadValues leaves out what it names, and a chore deletes that in portions.
// That must be over before the role's next version is begun.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/store/database.h"

namespace surefoot::server {

struct DiscardList {
  // So many are deleted in a few milliseconds.
  static constexpr size_t kMostNames = 256;

  InstanceId instance{};
  int64_t number = 0;    // Unique among the version's lists.
  int64_t revision = 0;  // Of the instance. What is written later is not discarded.
  std::vector<std::string> names;
};

// In a transaction, while the version's check is open.
void WriteDiscardList(Database& database, const std::string& role_etag, const DiscardList& list);

// In the transaction that stores the version. A run does not look for new versions of its role, so
// this makes the copies stale that runs have of the instances with lists.
void OutdateRunsWithDiscards(Database& database, const std::string& role_etag);

// Carries out a portion of the lists of the version with `role_etag`, or of any version if that is
// empty. Those of a version that was never stored are just dropped.
absl::StatusOr<Progress> DeleteDiscardedValues(Database& database, const std::string& role_etag);

}  // namespace surefoot::server
