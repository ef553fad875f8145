// Times and durations, from text, and to and from their messages.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"

namespace surefoot {

// A finite duration such as `500ms` or `1h30m`, which may begin with days of 24 hours: `2d12h`.
inline std::optional<absl::Duration> ParseDuration(std::string text) {
  absl::Duration days;
  if (const size_t end = text.find('d'); end != std::string::npos) {
    if (text.find_first_not_of("0123456789.") != end) return std::nullopt;
    if (!absl::ParseDuration(text.substr(0, end) + "h", &days)) return std::nullopt;
    text = "0s" + text.substr(end + 1);
  }
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration)) return std::nullopt;
  duration += 24 * days;
  if (absl::AbsDuration(duration) == absl::InfiniteDuration()) return std::nullopt;
  return duration;
}

inline void WriteTime(absl::Time time, google::protobuf::Timestamp& out) {
  const timespec parts = absl::ToTimespec(time);
  out.set_seconds(parts.tv_sec);
  out.set_nanos(static_cast<int32_t>(parts.tv_nsec));
}

inline absl::Time ReadTime(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds()) + absl::Nanoseconds(time.nanos());
}

// A negative duration, as after a clock was set back, is written as zero.
inline void WriteDuration(absl::Duration duration, google::protobuf::Duration& out) {
  const timespec parts = absl::ToTimespec(std::max(duration, absl::ZeroDuration()));
  out.set_seconds(parts.tv_sec);
  out.set_nanos(static_cast<int32_t>(parts.tv_nsec));
}

inline absl::Duration ReadDuration(const google::protobuf::Duration& duration) {
  return absl::Seconds(duration.seconds()) + absl::Nanoseconds(duration.nanos());
}

}  // namespace surefoot
