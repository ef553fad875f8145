// The values of instances' states. Only those that were ever changed are stored, a row each.
//
// To write very many rows would hold up every other commit. So a large write stores its values as a
// few batches instead, which are later unpacked into rows one at a time. Rows and batches carry the
// revision that wrote them, and the latest counts. Values are erased in the same two ways.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "planner/expressions/value.h"
#include "server/store/database.h"

namespace surefoot::server {

struct NamedValue {
  std::string name;
  Value value;
};

// One write's values, ready to store. To make it takes most of the time that storing them does.
class PackedValues {
 public:
  PackedValues() = default;
  // No name may be among both.
  explicit PackedValues(std::vector<NamedValue> values, std::vector<std::string> erased = {});

  // In a transaction.
  void Write(Database& database, InstanceId instance, int64_t revision) const;

  bool empty() const { return statements() == 0; }
  bool has_batches() const { return !batches_.empty(); }
  size_t statements() const { return rows_.size() + erased_rows_.size() + batches_.size(); }
  size_t bytes() const { return bytes_; }

 private:
  void PackErasures(std::vector<std::string> names);

  std::vector<std::string> erased_rows_;
  std::vector<std::pair<std::string, std::string>> rows_;
  std::vector<std::string> batches_;
  size_t bytes_ = 0;
};

struct ValueQuery {
  InstanceId instance{};
  int64_t definition_revision = 0;
  std::string_view role_etag;  // What this version of the role has discarded is left out.
  std::optional<int64_t> after_revision;
  std::optional<int64_t> limit;
};

// Each name comes once. Returns nothing if there are more than the limit. ABORTED if the instance
// has been deleted, or has got objects that the reader does not know.
absl::StatusOr<std::optional<std::vector<NamedValue>>> ReadValues(Database& database,
                                                                  const ValueQuery& query);

// Turns one batch into rows, in a transaction of its own: one of `instance`, or else of any.
absl::StatusOr<Progress> UnpackBatch(Database& database, std::optional<InstanceId> instance);

// In an exclusive transaction: stores `value` for each instance of `role`, from `first` to `last`
// by name, that has none by the value's name.
void PinValue(Database& database, const std::string& role, const std::string& first,
              const std::string& last, const NamedValue& value);

}  // namespace surefoot::server
