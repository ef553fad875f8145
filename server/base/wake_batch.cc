#include "server/base/wake_batch.h"

#include <algorithm>
#include <utility>

namespace surefoot::server {
namespace {

thread_local WakeBatch* open_batch = nullptr;

}  // namespace

WakeBatch::WakeBatch() : outer_(std::exchange(open_batch, this)) {}

WakeBatch::~WakeBatch() {
  open_batch = outer_;
  for (const auto& [sleepers, several] : owed_)
    several ? sleepers->notify_all() : sleepers->notify_one();
  for (auto& wake : other_wakes_) wake();
}

void WakeBatch::WakeBy(absl::AnyInvocable<void()> wake) {
  if (open_batch == nullptr) return wake();
  open_batch->other_wakes_.push_back(std::move(wake));
}

void WakeBatch::Wake(std::condition_variable& sleepers) {
  if (open_batch == nullptr) return sleepers.notify_one();
  auto& owed = open_batch->owed_;
  auto* const found = std::ranges::find(owed, &sleepers, &Owed::sleepers);
  if (found == owed.end()) return owed.push_back({&sleepers, false});
  found->several = true;
}

}  // namespace surefoot::server
