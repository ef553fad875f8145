#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "server/base/runtime.h"

namespace surefoot::server {

// Makes ids that sort by age, so that new rows land together and lists come out in order.
class Ids {
 public:
  explicit Ids(Runtime& runtime) : runtime_(runtime), random_(runtime.RandomSeed()) {}

  // 24 characters, unique among all servers.
  std::string NewText();
  // When such an id was made, to the millisecond.
  static absl::Time TimeOf(std::string_view id);
  // Sorts before the ids made at that time, and after those made earlier.
  static std::string FirstTextAt(absl::Time time);
  // Positive, and unique on this server. The store catches a clash with another.
  int64_t NewNumber();
  // Not by age, but as good as unique among all servers.
  int64_t NewRandomNumber() { return static_cast<int64_t>(random_()); }

 private:
  const Runtime& runtime_;
  std::mt19937_64 random_;
  int64_t last_number_ = 0;
};

}  // namespace surefoot::server
