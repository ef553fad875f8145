#include "server/catalog/cache.h"

#include <algorithm>
#include <iterator>

namespace surefoot::server {

size_t Cache::Entry::own_bytes() const {
  constexpr size_t kLinksAndIndex = 96;
  return sizeof(Entry) + kLinksAndIndex + HeapBytes(key) + footprint.bytes;
}

void Cache::Keep(Kind kind, std::string_view key, std::shared_ptr<void> value,
                 Footprint footprint) {
  Entries dropped;
  const std::lock_guard lock(mutex_);
  const auto old = index_.find({kind, key});
  Hold(footprint.role);
  Hold(footprint.world);
  if (old != index_.end()) Remove(old->second, dropped);
  const Entry& entry =
      entries_.emplace_front(Entry{kind, std::string(key), std::move(value), footprint});
  index_[{kind, entry.key}] = entries_.begin();
  bytes_ += entry.own_bytes();

  const bool is_loaded = kind == Kind::kRole || kind == Kind::kInstance;
  if (is_loaded && IsOversize(entry.own_bytes() + footprint.role.bytes + footprint.world.bytes)) {
    KeepApart(entry);
  } else if (entry.own_bytes() > capacity_) {
    Remove(entries_.begin(), dropped);  // It would push out all the others, and then go itself.
  }
  while (CountedBytes() > capacity_) {
    auto oldest = std::prev(entries_.end());
    if (&*oldest == apart_) --oldest;
    Remove(oldest, dropped);
  }
}

std::shared_ptr<void> Cache::Find(Kind kind, std::string_view key) {
  const std::lock_guard lock(mutex_);
  const auto found = index_.find({kind, key});
  if (found == index_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

std::shared_ptr<void> Cache::Take(Kind kind, std::string_view key) {
  Entries taken;
  const std::lock_guard lock(mutex_);
  const auto found = index_.find({kind, key});
  if (found == index_.end()) return nullptr;
  Remove(found->second, taken);
  return std::move(taken.front().value);
}

void Cache::Clear(Kind kind) {
  Entries dropped;
  const std::lock_guard lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (entry->kind == kind) Remove(entry, dropped);
  }
}

size_t Cache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

// A very small cache is meant to keep next to nothing.
bool Cache::IsOversize(size_t bytes) const {
  constexpr size_t kLeastOversize = size_t{8} << 20;
  return bytes > std::max(capacity_ / 2, kLeastOversize);
}

void Cache::KeepApart(const Entry& entry) {
  // The one before it counts again. If that is much, it should go before many small ones do.
  if (apart_ != nullptr && IsOversize(apart_->own_bytes() + apart_->footprint.world.bytes)) {
    entries_.splice(entries_.end(), entries_, index_.at({apart_->kind, apart_->key}));
  }
  apart_ = &entry;
  role_apart_ = entry.footprint.role;
  world_apart_ = entry.footprint.world;
}

size_t Cache::CountedBytes() const {
  return bytes_ - (apart_ ? apart_->own_bytes() : 0) - role_apart_.bytes - world_apart_.bytes;
}

void Cache::Remove(Entries::iterator entry, Entries& dropped) {
  if (&*entry == apart_) apart_ = nullptr;
  index_.erase({entry->kind, entry->key});
  bytes_ -= entry->own_bytes();
  Release(entry->footprint.role);
  Release(entry->footprint.world);
  dropped.splice(dropped.end(), entries_, entry);
}

void Cache::Hold(const SharedPart& part) {
  if (part.address == nullptr || ++holders_[part.address] > 1) return;
  bytes_ += part.bytes;
}

void Cache::Release(const SharedPart& part) {
  if (part.address == nullptr || --holders_[part.address] > 0) return;
  holders_.erase(part.address);
  bytes_ -= part.bytes;
  if (part.address == role_apart_.address) role_apart_ = {};
  if (part.address == world_apart_.address) world_apart_ = {};
}

}  // namespace surefoot::server
