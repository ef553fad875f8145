// Positions in tables, as types that cannot be mixed up.

#pragma once

#include <compare>
#include <concepts>
#include <utility>

namespace surefoot {

// The absence of an index.
enum None : int { kNone = -1 };

// An int that remembers what it counts: `using Fact = Id<struct FactTag>`. It serves as an index
// as it is. Making one from a number takes a cast, and ids of different kinds do not compare.
template <typename Tag>
class Id {
 public:
  constexpr Id() = default;
  constexpr Id(None /*none*/) {}  // NOLINT(google-explicit-constructor)
  template <std::integral Number>
  constexpr explicit Id(Number value) : value_(static_cast<int>(value)) {}

  constexpr operator int() const { return value_; }  // NOLINT(google-explicit-constructor)

  constexpr Id& operator++() {
    ++value_;
    return *this;
  }

  template <typename Other>
    requires(!std::same_as<Tag, Other>)
  bool operator==(Id<Other>) const = delete;
  template <typename Other>
    requires(!std::same_as<Tag, Other>)
  auto operator<=>(Id<Other>) const = delete;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Id id) {
    return Hash::combine(std::move(hash), id.value_);
  }

 private:
  int value_ = kNone;
};

}  // namespace surefoot
