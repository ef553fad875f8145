#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "server/catalog/role_version.h"

namespace surefoot::server {

// Memory that several entries may keep alive. It counts once, for as long as any of them does.
struct SharedPart {
  SharedPart() = default;
  explicit SharedPart(const RoleVersion& version) : address(&version), bytes(version.bytes) {}
  explicit SharedPart(const World& world) : address(&world), bytes(world.bytes()) {}

  const void* address = nullptr;
  size_t bytes = 0;
};

// All the memory that an entry keeps alive.
struct Footprint {
  size_t bytes = 0;  // Its own.
  SharedPart role;
  SharedPart world;
};

// The server's one cache. It drops the entries that were used longest ago until the rest fit its
// capacity. Dropping one only releases a pointer, on the thread that needed the room. Thread-safe.
//
// An instance or a role may be larger than the whole cache, and would then be loaded for every
// call. So the latest that needs over half the capacity is kept apart, and does not count.
class Cache {
 public:
  // Each kind has keys of its own.
  enum class Kind : uint8_t { kRole, kRoleSource, kInstance, kModel };

  explicit Cache(size_t capacity) : capacity_(capacity) {}

  // Replaces any entry with that key. `value` must own the footprint's shared parts.
  void Keep(Kind kind, std::string_view key, std::shared_ptr<void> value, Footprint footprint);
  // Both give null if there is no such entry. Take removes it.
  std::shared_ptr<void> Find(Kind kind, std::string_view key);
  std::shared_ptr<void> Take(Kind kind, std::string_view key);
  void Clear(Kind kind);

  // The memory of all its entries, the one that is kept apart included.
  size_t bytes() const;

 private:
  struct Entry {
    size_t own_bytes() const;

    Kind kind;
    std::string key;
    std::shared_ptr<void> value;
    Footprint footprint;
  };
  using Entries = std::list<Entry>;

  bool IsOversize(size_t bytes) const;
  void KeepApart(const Entry& entry);
  size_t CountedBytes() const;
  // Moves the entry to `dropped`, for the caller to free once the lock is released.
  void Remove(Entries::iterator entry, Entries& dropped);
  void Hold(const SharedPart& part);
  void Release(const SharedPart& part);

  const size_t capacity_;
  mutable std::mutex mutex_;
  Entries entries_;  // The most recently used first.
  absl::flat_hash_map<std::pair<Kind, std::string_view>, Entries::iterator> index_;
  absl::flat_hash_map<const void*, int> holders_;  // How many entries have each shared part.
  size_t bytes_ = 0;
  // The entry that is kept apart. While it is out for use, its shared parts still do not count.
  const Entry* apart_ = nullptr;
  SharedPart role_apart_;
  SharedPart world_apart_;
};

}  // namespace surefoot::server
