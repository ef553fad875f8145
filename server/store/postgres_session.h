// Making a connection, and the settings that the store's guarantees rest on.

#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/store/postgres.h"
#include "server/store/postgres_pipeline.h"

namespace surefoot::server {

// Refuses a URL that libpq cannot read, or could read so that a part of the password became a
// host, port or database, which errors show.
absl::Status CheckPostgresUrl(const std::string& url);

struct SessionSettings {
  std::string url;
  PostgresTimeouts timeouts;
  bool listens = false;  // On the channel `surefoot`.
  int32_t identity = 0;
};

// Waits for the connection. An earlier session with the same identity is ended first, so that
// nothing which was sent on it can still commit.
absl::StatusOr<std::unique_ptr<Pipeline>> StartSession(const SessionSettings& settings);

}  // namespace surefoot::server
