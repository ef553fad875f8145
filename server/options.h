#pragma once

#include <string>

namespace surefoot::server {

// The defaults give a private, throwaway server. surefootd's flags have their own.
struct Options {
  std::string listen = "127.0.0.1:0";
  std::string metrics_listen;  // Empty serves no metrics.
  std::string store = ":memory:";
};

}  // namespace surefoot::server
