// Sets of small numbers, as bits in words.

#pragma once

#include <bit>
#include <cstdint>

namespace surefoot {

using Word = uint64_t;
inline constexpr int kWordBits = 64;

inline Word BitOf(int index) { return Word{1} << (static_cast<unsigned>(index) % kWordBits); }
inline int WordOf(int index) { return static_cast<unsigned>(index) / kWordBits; }
inline int WordsFor(int bits) { return WordOf(bits + kWordBits - 1); }
inline bool HasBit(const Word* words, int index) {
  return (words[WordOf(index)] & BitOf(index)) != 0;
}

inline constexpr Word kHashMultiplier = 0x9e3779b97f4a7c15;
// Spreads the bits of a word, for hashing.
inline Word Mix(Word word) {
  word = (word ^ word >> 32) * kHashMultiplier;
  return word ^ word >> 29;
}

// The numbers in one word, in ascending order, for a `for` loop.
template <typename Index>
class Members {
 public:
  explicit Members(Word bits) : bits_(bits) {}

  Members begin() const { return *this; }
  static Members end() { return Members(0); }
  Index operator*() const { return Index(std::countr_zero(bits_)); }
  void operator++() { bits_ &= bits_ - 1; }
  bool operator==(const Members&) const = default;

 private:
  Word bits_;
};

template <typename Index, typename Visit>
void ForEachBit(const Word* words, int word_count, Visit visit) {
  for (int word = 0; word < word_count; ++word) {
    for (int bit : Members<int>(words[word])) visit(Index(word * kWordBits + bit));
  }
}

}  // namespace surefoot
