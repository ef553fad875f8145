#include "server/base/ids.h"

#include <algorithm>

namespace surefoot::server {
namespace {

// Crockford's digits, which sort as their values do and leave out look-alike letters.
void AppendBase32(uint64_t bits, int digits, std::string& out) {
  constexpr char kDigits[] = "0123456789abcdefghjkmnpqrstvwxyz";
  while (digits-- > 0) out += kDigits[(bits >> (5 * digits)) & 31];
}

}  // namespace

std::string Ids::NewText() {
  std::string id;
  AppendBase32(static_cast<uint64_t>(NewNumber()) >> 3, 12, id);
  AppendBase32(random_(), 12, id);
  return id;
}

int64_t Ids::NewNumber() {
  const int64_t now =
      absl::ToUnixMicros(runtime_.Now()) * 1024 + static_cast<int64_t>(random_() % 1024);
  last_number_ = std::max(last_number_ + 8, now);
  return last_number_;
}

}  // namespace surefoot::server
