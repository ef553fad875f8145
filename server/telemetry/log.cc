#include "server/telemetry/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace surefoot::server {
namespace {

constexpr size_t kQueuedLines = 2048;
constexpr std::array kSpdlogLevels = {spdlog::level::debug, spdlog::level::info,
                                      spdlog::level::warn, spdlog::level::err, spdlog::level::off};

struct LogWriter {
  std::shared_ptr<spdlog::details::thread_pool> thread;
  std::shared_ptr<spdlog::logger> logger;
};

LogWriter* log_writer = nullptr;

void AppendJsonString(std::string& line, std::string_view text) {
  line += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ' || c == '\x7F') {
      absl::StrAppendFormat(&line, "\\u%04x", c);
    } else {
      line += c;
    }
  }
  line += '"';
}

}  // namespace

Logging::Logging(LogLevel level) {
  auto thread = std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  auto logger = std::make_shared<spdlog::async_logger>(
      "surefootd", std::make_shared<spdlog::sinks::stderr_sink_mt>(), thread,
      spdlog::async_overflow_policy::overrun_oldest);
  logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ","level":"%l",%v})",
                      spdlog::pattern_time_type::utc);
  logger->set_level(kSpdlogLevels[static_cast<size_t>(level)]);
  log_writer = new LogWriter{std::move(thread), std::move(logger)};
}

Logging::~Logging() { delete std::exchange(log_writer, nullptr); }

void Log(LogLevel level, std::string_view message, LogFields fields) {
  const spdlog::level::level_enum severity = kSpdlogLevels[static_cast<size_t>(level)];
  if (log_writer == nullptr || !log_writer->logger->should_log(severity)) return;
  std::string line = R"("msg":)";
  AppendJsonString(line, message);
  for (const auto& [key, value] : fields) {
    const auto* text = std::get_if<std::string_view>(&value);
    if (text != nullptr && text->empty()) continue;
    absl::StrAppend(&line, ",\"", key, "\":");
    if (text != nullptr) {
      AppendJsonString(line, *text);
    } else {
      absl::StrAppend(&line, std::get<int64_t>(value));
    }
  }
  log_writer->logger->log(severity, spdlog::string_view_t(line));
}

}  // namespace surefoot::server
