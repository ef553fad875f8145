#pragma once

#include <string>

#include "absl/status/status.h"
#include "server/store/database.h"

namespace surefoot::server {

// Whether the store takes writes. It stores more than a step does, and deletes it again, because a
// full disk may have room for a small write now and then. `owner` names the server.
absl::Status ProbeWriting(Database& database, const std::string& owner);

}  // namespace surefoot::server
