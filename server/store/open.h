#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/options.h"
#include "server/store/database.h"

namespace surefoot::server {

// Opens the store that `--store` names, with its schema up to date. How long it waits for other
// replicas follows from the `lease`.
absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location,
                                                    absl::Duration lease = Options().lease);

}  // namespace surefoot::server
