#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "google/protobuf/message_lite.h"

namespace surefoot::server {

// One page of a list that is ordered by a text key. A page ends at its size, or sooner if it
// would not fit a message.
class Page {
 public:
  static absl::StatusOr<Page> Read(int size, const std::string& token);

  // The key of the previous page's last item, or empty.
  const std::string& after() const { return after_; }
  // How many items to fetch: one more than fit, to learn whether there is a next page.
  int64_t limit() const { return size_ + 1; }

  // Whether the item is on this page. Offer them in order, and stop at the first that is not.
  bool Admit(const std::string& key, const google::protobuf::MessageLite& item);
  // Empty unless an item was left over.
  std::string next_token() const;

 private:
  std::string after_;
  int size_ = 0;
  int admitted_ = 0;
  size_t bytes_ = 0;
  std::string last_key_;
  bool more_ = false;
};

}  // namespace surefoot::server
