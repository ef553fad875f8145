#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace surefoot::testing {

// The built server as a child process.
class Surefootd : public Process {
 public:
  // Flags with their values. Unless they say otherwise it has free ports and a store in memory.
  using Flags = std::map<std::string, std::string>;

  // Returns once it is listening, or has exited.
  explicit Surefootd(Flags flags = {}, const std::vector<std::string>& environment = {},
                     const std::string& program = Built());
  static std::string Built();

  // Empty if it did not start.
  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }

  // A page of its metrics address. It needs `curl`.
  std::string Fetch(const std::string& path) const;
  std::string Scrape() const { return Fetch("/metrics"); }

 private:
  std::string address_;
  std::string metrics_address_;
};

}  // namespace surefoot::testing
