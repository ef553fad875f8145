#pragma once

#include <condition_variable>

#include "absl/container/inlined_vector.h"
#include "absl/functional/any_invocable.h"

namespace surefoot::server {

// To wake a thread costs more than most tasks do. While a batch exists, the wake-ups that its
// thread asks for are put off to its end, where those for the same threads become one. So the
// thread must not wait for others unless its batch is empty.
class WakeBatch {
 public:
  WakeBatch();
  WakeBatch(const WakeBatch&) = delete;
  WakeBatch& operator=(const WakeBatch&) = delete;
  ~WakeBatch();

  // Wakes one of the sleepers: now, unless this thread has a batch, which they must outlive.
  static void Wake(std::condition_variable& sleepers);
  // The same for a thread that is woken in some other way.
  static void WakeBy(absl::AnyInvocable<void()> wake);

  bool empty() const { return owed_.empty() && other_wakes_.empty(); }

 private:
  struct Owed {
    std::condition_variable* sleepers;
    bool several;
  };

  WakeBatch* const outer_;
  absl::InlinedVector<Owed, 4> owed_;
  absl::InlinedVector<absl::AnyInvocable<void()>, 2> other_wakes_;
};

}  // namespace surefoot::server
