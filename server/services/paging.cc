#include "server/services/paging.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "planner/base/error.h"
#include "surefoot/v1/value.pb.h"

namespace surefoot::server {

// A token is the key as a Value, in base 64.
absl::StatusOr<Page> Page::Read(int size, const std::string& token) {
  constexpr int kDefaultSize = 100;
  constexpr int kMaxSize = 1'000;
  constexpr size_t kMaxKeyBytes = 512;
  if (size < 0) return Error(v1::ERROR_REASON_INVALID_REQUEST, "`page_size` may not be negative");
  Page page;
  page.size_ = size == 0 ? kDefaultSize : std::min(size, kMaxSize);
  if (token.empty()) return page;

  std::string bytes;
  v1::Value key;
  if (!absl::WebSafeBase64Unescape(token, &bytes) || !key.ParseFromString(bytes) ||
      key.string_value().empty() || key.string_value().size() > kMaxKeyBytes ||
      std::ranges::any_of(key.string_value(), absl::ascii_iscntrl)) {
    return Error(v1::ERROR_REASON_INVALID_REQUEST, "`page_token` did not come from a list");
  }
  page.after_ = key.string_value();
  return page;
}

bool Page::Admit(const std::string& key, const google::protobuf::MessageLite& item) {
  constexpr size_t kMaxBytes = 2 << 20;
  bytes_ += item.ByteSizeLong();
  more_ = admitted_ == size_ || (admitted_ > 0 && bytes_ > kMaxBytes);
  if (more_) return false;
  ++admitted_;
  last_key_ = key;
  return true;
}

std::string Page::next_token() const {
  if (!more_) return "";
  v1::Value key;
  key.set_string_value(last_key_);
  return absl::WebSafeBase64Escape(key.SerializeAsString());
}

}  // namespace surefoot::server
