#include "server/base/ids.h"

#include <algorithm>

namespace surefoot::server {
namespace {

// Crockford's digits, which sort as their values do and leave out look-alike letters.
constexpr std::string_view kDigits = "0123456789abcdefghjkmnpqrstvwxyz";
// A text's first digits are the time, in these units.
constexpr int kTimeDigits = 12;
constexpr int64_t kTicksInMillisecond = 128'000;

void AppendBase32(uint64_t bits, int digits, std::string& out) {
  while (digits-- > 0) out += kDigits[(bits >> (5 * digits)) & 31];
}

}  // namespace

std::string Ids::NewText() {
  std::string id;
  AppendBase32(static_cast<uint64_t>(NewNumber()) >> 3, kTimeDigits, id);
  AppendBase32(random_(), 12, id);
  return id;
}

absl::Time Ids::TimeOf(std::string_view id) {
  uint64_t ticks = 0;
  for (const char digit : id.substr(0, kTimeDigits))
    ticks = ticks << 5 | (kDigits.find(digit) & 31);
  return absl::FromUnixMillis(static_cast<int64_t>(ticks) / kTicksInMillisecond);
}

std::string Ids::FirstTextAt(absl::Time time) {
  constexpr int64_t kLatest = (int64_t{1} << (5 * kTimeDigits)) / kTicksInMillisecond - 1;
  const int64_t milliseconds = std::clamp<int64_t>(absl::ToUnixMillis(time), 0, kLatest);
  std::string text;
  AppendBase32(static_cast<uint64_t>(milliseconds * kTicksInMillisecond), kTimeDigits, text);
  return text;
}

int64_t Ids::NewNumber() {
  const int64_t now =
      absl::ToUnixMicros(runtime_.Now()) * 1024 + static_cast<int64_t>(random_() % 1024);
  last_number_ = std::max(last_number_ + 8, now);
  return last_number_;
}

}  // namespace surefoot::server
