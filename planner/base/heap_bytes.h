// Measures the memory that a value owns, so that a cache can count real bytes.

#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <vector>

namespace surefoot {

// What an allocator sets aside for a request of this size.
constexpr size_t Allocated(size_t bytes) { return (bytes + 15) & ~size_t{15}; }

// The block in which a string, vector or hash table keeps its items, without what those own.
template <typename Container>
size_t BlockBytes(const Container& items) {
  constexpr size_t kItemBytes = sizeof(typename Container::value_type);  // NOLINT(*-sizeof-*)
  if constexpr (requires { items.bucket_count(); }) {
    constexpr size_t kControlBytes = 16;  // Beside one for each bucket.
    return items.capacity() == 0 ? 0
                                 : Allocated(items.capacity() * (kItemBytes + 1) + kControlBytes);
  } else if constexpr (std::is_same_v<Container, std::vector<bool>>) {
    return Allocated(items.capacity() / 8);
  } else {
    const bool is_inline = items.capacity() <= Container().capacity();
    return is_inline ? 0 : Allocated(items.capacity() * kItemBytes);
  }
}

// The heap memory that the values own together. It knows containers, pairs, optionals and unique
// pointers. Any other type that owns memory needs a `size_t HeapBytesOf(const T&)` beside it.
template <typename T, typename... Rest>
size_t HeapBytes(const T& value, const Rest&... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    return (HeapBytes(value) + ... + HeapBytes(rest));
  } else if constexpr (std::is_trivially_destructible_v<T>) {
    return 0;
  } else if constexpr (requires { HeapBytesOf(value); }) {
    return HeapBytesOf(value);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return std::apply([](const auto&... parts) { return HeapBytes(parts...); }, value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? HeapBytes(*value) : 0;
  } else if constexpr (requires { value.get_deleter(); }) {
    return value ? Allocated(sizeof(*value)) + HeapBytes(*value) : 0;
  } else {
    size_t bytes = BlockBytes(value);
    if constexpr (!std::is_trivially_destructible_v<typename T::value_type>) {
      for (const auto& item : value) bytes += HeapBytes(item);
    }
    return bytes;
  }
}

}  // namespace surefoot
