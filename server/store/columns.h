// Conversions that the tables share.

#pragma once

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "google/protobuf/message_lite.h"
#include "planner/base/error.h"
#include "server/store/database.h"

namespace surefoot::server {

inline absl::Status StoreError(absl::string_view cause) {
  return Error(v1::ERROR_REASON_STORE_UNAVAILABLE, absl::StrCat("the store failed: ", cause));
}

inline SqlValue NullIfEmpty(const std::string& text) {
  return text.empty() ? SqlValue(nullptr) : SqlValue(text);
}

// Both ends are included.
struct TimeSpan {
  absl::Time from = absl::UnixEpoch();
  absl::Time to = absl::InfiniteFuture();
};

// Reads the messages in a query's rows, and remembers whether any was damaged.
class MessageReader {
 public:
  void Read(const Row& row, int column, google::protobuf::MessageLite& out) {
    const std::string_view bytes = row.View(column);
    intact_ &= out.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  }

  absl::Status status() const {
    return intact_ ? absl::OkStatus() : StoreError("a stored record is damaged");
  }

 private:
  bool intact_ = true;
};

}  // namespace surefoot::server
