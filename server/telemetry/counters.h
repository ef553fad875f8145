#pragma once

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "prometheus/counter.h"
#include "prometheus/family.h"

namespace surefoot::server {

// A family of counters that finds each by a small key, because finding one by its labels costs
// more than the step being counted. Thread-safe.
template <typename Key>
class Counters {
 public:
  explicit Counters(prometheus::Family<prometheus::Counter>& family) : family_(family) {}

  // `labels()` is called the first time that `key` is seen.
  template <typename MakeLabels>
  prometheus::Counter& Get(const Key& key, MakeLabels labels) {
    const std::lock_guard lock(mutex_);
    prometheus::Counter*& counter = counters_[key];
    if (counter == nullptr) counter = &family_.Add(labels());
    return *counter;
  }

 private:
  prometheus::Family<prometheus::Counter>& family_;
  std::mutex mutex_;
  absl::flat_hash_map<Key, prometheus::Counter*> counters_;
};

}  // namespace surefoot::server
