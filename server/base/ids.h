#pragma once

#include <cstdint>
#include <string>

#include "absl/random/random.h"

namespace surefoot::server {

// Makes ids that sort by age, so that new rows land together and lists come out in order.
class Ids {
 public:
  // 24 characters, unique among all servers.
  std::string NewText();
  // Positive, and unique on this server. The store catches a clash with another.
  int64_t NewNumber();

 private:
  absl::BitGen random_;
  int64_t last_number_ = 0;
};

}  // namespace surefoot::server
