#pragma once

#include <cstddef>
#include <string>

#include "absl/time/time.h"

namespace surefoot::server {

// The defaults give a private, throwaway server; surefootd's flags default to fixed ports and a
// file. docs/operations.md describes each setting.
struct Options {
  std::string listen = "127.0.0.1:0";
  std::string metrics_listen;  // Empty serves no metrics.
  std::string store = ":memory:";

  // The contents of the files, not their names.
  std::string tokens;
  std::string tls_certificate;
  std::string tls_key;
  std::string tls_client_ca;
  bool insecure = false;

  absl::Duration retention = absl::Hours(7 * 24);
  absl::Duration shutdown_grace = absl::Seconds(25);
  absl::Duration measure_timeout = absl::Seconds(30);
  absl::Duration lease = absl::Seconds(15);
  absl::Duration keepalive = absl::Seconds(10);
  absl::Duration max_connection_age = absl::Minutes(2);  // Among replicas only.

  int max_runs = 20'000;
  int max_queued_searches = 256;
  absl::Duration max_search_time = absl::Minutes(1);
  size_t search_memory = size_t{512} << 20;
  size_t cache_size = size_t{64} << 20;
  int search_threads = 0;  // 0 means one for each core, up to 8.
};

}  // namespace surefoot::server
