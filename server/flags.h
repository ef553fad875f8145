#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "server/options.h"
#include "server/telemetry/log.h"

namespace surefoot::server {

struct Flags {
  enum class Command : uint8_t { kServe, kBackUp, kRestore };

  Command command = Command::kServe;
  std::string backup_file;
  bool replace = false;
  Options options{
      .listen = "127.0.0.1:50051", .metrics_listen = "127.0.0.1:9464", .store = "surefoot.db"};
  LogLevel log_level = LogLevel::kInfo;
};

// Reads the command line and the SUREFOOT_* variables. After printing help or an error, it
// returns the exit status instead.
std::variant<Flags, int> ReadFlags(int argc, char** argv);

}  // namespace surefoot::server
