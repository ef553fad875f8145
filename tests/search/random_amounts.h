#pragma once

#include <cstdint>
#include <string>

namespace surefoot {

// The YAML of one small role, written twice. Its amounts are all multiples of one fraction, such as
// a tenth or a third, so the twin that counts them in ints is what exact fractions would give.
struct TwinRoles {
  std::string in_doubles;
  std::string in_ints;
};

TwinRoles RandomAmounts(uint64_t seed);

}  // namespace surefoot
