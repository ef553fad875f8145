#include "server/transport/request_reader.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "server/transport/wire.h"

namespace surefoot::server {
namespace {

// On the wire. A tiny request is not counted, as the limit on open calls bounds those.
constexpr size_t kTinyRequestBytes = 2 << 10;
constexpr size_t kSmallRequestBytes = 64 << 10;
constexpr size_t kMostWaitingBytes = size_t{64} << 20;
// In memory. Large requests leave part of the budget to small ones.
constexpr size_t kMostParsedMiB = 128;
constexpr size_t kBudgetForLargeRequests = size_t{128} << 20;
constexpr size_t kBudgetForAllRequests = size_t{192} << 20;
// The next large answer is parsed once the others take no more than this.
constexpr size_t kBudgetForAnswers = size_t{64} << 20;
constexpr int kReaderNiceness = 5;

std::string_view ViewOf(const grpc::Slice& slice) {
  return {reinterpret_cast<const char*>(slice.begin()), slice.size()};
}

absl::Status TooManyLargeRequests() {
  return Error(v1::ERROR_REASON_OVERLOADED,
               "too many large requests are being served; retry later");
}

}  // namespace

// Each call has one read at a time, so the limit on open calls bounds the queue.
RequestReader::RequestReader()
    : thread_(1, SIZE_MAX, kReaderNiceness), answer_thread_(1, SIZE_MAX, kReaderNiceness) {}

bool RequestReader::IsSmall(const grpc::ByteBuffer& bytes) {
  if (bytes.Length() > kSmallRequestBytes) return false;
  const grpc::Slice slice = Flatten(bytes);
  if (!IsCompressed(ViewOf(slice))) return true;
  const absl::StatusOr<std::string> inflated = Inflate(ViewOf(slice), kSmallRequestBytes);
  return !inflated.ok() || inflated->size() <= kSmallRequestBytes;
}

absl::Status RequestReader::Defer(size_t bytes, bool may_refuse, absl::AnyInvocable<void()> task) {
  if (!may_refuse) {
    answer_thread_.TrySubmit([this, task = std::move(task)]() mutable {
      std::unique_lock lock(mutex_);
      answer_released_.wait(lock, [&] { return answer_bytes_ <= kBudgetForAnswers; });
      lock.unlock();
      task();
    });
    return absl::OkStatus();
  }
  if (waiting_bytes_ + bytes > kMostWaitingBytes) return TooManyLargeRequests();
  waiting_bytes_ += bytes;
  thread_.TrySubmit([this, bytes, task = std::move(task)]() mutable {
    waiting_bytes_ -= bytes;
    task();
  });
  return absl::OkStatus();
}

absl::Status RequestReader::Read(const Request& request) {
  const grpc::Slice slice = Flatten(request.bytes);
  request.bytes.Clear();
  std::string_view bytes = ViewOf(slice);
  std::string inflated;
  if (IsCompressed(bytes)) {
    SUREFOOT_ASSIGN_OR_RETURN(inflated, Inflate(bytes, request.most_bytes));
    bytes = inflated;
  }
  if (bytes.size() > request.most_bytes) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("the request is larger than ", request.most_bytes, " bytes"));
  }
  if (bytes.size() > kTinyRequestBytes) SUREFOOT_TRY(Charge(bytes, request));
  if (request.into.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return absl::OkStatus();
  }
  return Error(v1::ERROR_REASON_INVALID_REQUEST,
               absl::StrCat("the message is not a valid ", std::string(request.type.full_name()),
                            "; is all its text UTF-8?"));
}

absl::Status RequestReader::Charge(std::string_view bytes, const Request& request) {
  const size_t parsed = ParsedBytes(bytes, request.type);
  if (parsed > kMostParsedMiB << 20) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("the request has so many parts that it would take over ",
                              kMostParsedMiB, " MiB of memory"));
  }
  const bool is_large = bytes.size() > kSmallRequestBytes;
  if (is_large && !request.may_refuse) {
    const std::lock_guard lock(mutex_);
    answer_bytes_ += parsed;
    request.charges.answer_bytes += parsed;
    return absl::OkStatus();
  }
  const size_t budget = is_large ? kBudgetForLargeRequests : kBudgetForAllRequests;
  if (request.may_refuse && held_bytes_ + parsed > budget) return TooManyLargeRequests();
  held_bytes_ += parsed;
  request.charges.request_bytes += parsed;
  return absl::OkStatus();
}

void RequestReader::Release(Charges& charges) {
  if (charges.request_bytes > 0) held_bytes_ -= charges.request_bytes.exchange(0);
  if (charges.answer_bytes == 0) return;
  const std::lock_guard lock(mutex_);
  answer_bytes_ -= charges.answer_bytes.exchange(0);
  answer_released_.notify_one();
}

}  // namespace surefoot::server
