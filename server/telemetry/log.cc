#include "server/telemetry/log.h"

#include <spdlog/async.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "planner/expressions/text.h"

namespace surefoot::server {
namespace {

constexpr size_t kQueuedLines = 2048;
constexpr std::array kSpdlogLevels = {spdlog::level::debug, spdlog::level::info,
                                      spdlog::level::warn, spdlog::level::err, spdlog::level::off};

// Writes all the lines that are waiting at once, and then rests. To wake the thread for each line
// would cost a busy server several percent.
class StderrBatches final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit StderrBatches(spdlog::details::thread_pool& queue) : queue_(queue) {}
  ~StderrBatches() override { flush_(); }

 private:
  void sink_it_(const spdlog::details::log_msg& line) override {
    formatter_->format(line, lines_);
    const bool last = queue_.queue_size() == 0;
    if (last || lines_.size() > kBatchBytes) flush_();
    if (last) std::this_thread::sleep_for(kRest);
  }

  void flush_() override {
    std::fwrite(lines_.data(), 1, lines_.size(), stderr);
    lines_.clear();
  }

  static constexpr size_t kBatchBytes = 32 << 10;
  static constexpr auto kRest = std::chrono::milliseconds(5);

  spdlog::details::thread_pool& queue_;
  spdlog::memory_buf_t lines_;
};

struct LogWriter {
  std::shared_ptr<spdlog::details::thread_pool> thread;
  std::shared_ptr<spdlog::logger> logger;
};

LogWriter* log_writer = nullptr;

void AppendJsonString(std::string& line, std::string_view text) {
  line += '"';
  while (!text.empty()) {
    const std::string_view rest = text;
    const char32_t character = TakeCharacter(text);
    if (character == kNotUtf8) {
      line += "\\ufffd";
    } else if (character == '"' || character == '\\' || IsControl(character)) {
      absl::StrAppendFormat(&line, "\\u%04x", uint32_t{character});
    } else {
      line += rest.substr(0, rest.size() - text.size());
    }
  }
  line += '"';
}

}  // namespace

Logging::Logging(LogLevel level) {
  auto thread = std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1);
  auto logger =
      std::make_shared<spdlog::async_logger>("surefootd", std::make_shared<StderrBatches>(*thread),
                                             thread, spdlog::async_overflow_policy::overrun_oldest);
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
