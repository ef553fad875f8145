#pragma once

#include <cstdio>
#include <cstdlib>

namespace surefoot {

// In the builds that check the standard library's preconditions: `quick`, `asan` and `fuzz`.
#if defined(_GLIBCXX_ASSERTIONS) || !defined(NDEBUG)
inline constexpr bool kChecksAssertions = true;
#else
inline constexpr bool kChecksAssertions = false;
#endif

[[noreturn]] inline void FailAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace surefoot

// States what only a fault in this program could make false. Never use it on input.
#define SUREFOOT_ASSERT(condition)                               \
  do {                                                           \
    if (::surefoot::kChecksAssertions && !(condition)) {         \
      ::surefoot::FailAssertion(#condition, __FILE__, __LINE__); \
    }                                                            \
  } while (false)
