#include "planner/base/big_vector.h"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <cstring>

namespace surefoot {
namespace {

// From this size a block is mapped. Linux then moves it without copying, and can back it with
// huge pages, which are much quicker both to search and to give back.
#ifdef __linux__
constexpr size_t kMappedBytes = size_t{512} << 10;
// A huge page is taken whole, which smaller blocks would waste.
constexpr size_t kHugeBytes = size_t{16} << 20;

void* Remap(void* data, size_t size, size_t new_size) {
  void* const mapped = size >= kMappedBytes ? mremap(data, size, new_size, MREMAP_MAYMOVE)
                                            : mmap(nullptr, new_size, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  if (size < kMappedBytes) {
    if (size > 0) std::memcpy(mapped, data, size);
    std::free(data);
  }
  if (new_size >= kHugeBytes) madvise(mapped, new_size, MADV_HUGEPAGE);
  return mapped;
}
#else
constexpr size_t kMappedBytes = SIZE_MAX;
void* Remap(void*, size_t, size_t) { return nullptr; }
#endif

}  // namespace

void Block::Grow(size_t at_least) {
  const size_t size = std::bit_ceil(std::max<size_t>(at_least, 512));
  void* const data = size < kMappedBytes ? std::realloc(data_, size) : Remap(data_, size_, size);
  if (data == nullptr) std::abort();
  data_ = data;
  size_ = size;
}

void Block::Free() {
  if (size_ < kMappedBytes) {
    std::free(data_);
  } else {
    munmap(data_, size_);
  }
  data_ = nullptr;
  size_ = 0;
}

}  // namespace surefoot
