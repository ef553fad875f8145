// Logs are lines on stderr, each one JSON object with `time`, `level`, `msg` and fields.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <variant>

namespace surefoot::server {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError, kOff };

using LogValue = std::variant<std::string_view, int64_t>;
using LogFields = std::initializer_list<std::pair<const char*, LogValue>>;

// Nothing is logged unless one of these exists. Make it before other threads start, and keep it
// until they have ended.
class Logging {
 public:
  explicit Logging(LogLevel level);
  Logging(const Logging&) = delete;
  Logging& operator=(const Logging&) = delete;
  ~Logging();
};

// Never waits for stderr: if that falls behind, the oldest lines are dropped.
// Fields with empty text are left out.
void Log(LogLevel level, std::string_view message, LogFields fields = {});

}  // namespace surefoot::server
