#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/database.h"

namespace surefoot::server {

// Opens the store that `--store` names, with its schema up to date.
absl::StatusOr<std::unique_ptr<Database>> OpenStore(const std::string& location);

}  // namespace surefoot::server
