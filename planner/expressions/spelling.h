#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace surefoot {

// Finds the name that a misspelt word stood for. All the searches of one Speller share a budget,
// so that many mistakes among many names take linear time: later ones just get no suggestion.
class Speller {
 public:
  // One with a small budget, for code that cannot know how often it is called.
  static Speller Brief() {
    Speller speller;
    speller.budget_ = 500'000;
    return speller;
  }

  // The name of the closest of `candidates`, or empty if none is close. The first wins a tie.
  template <typename Range, typename NameOf = std::identity>
  std::string_view Closest(std::string_view word, const Range& candidates, NameOf name_of = {}) {
    std::string_view best;
    int bound = Tolerance(word);
    for (const auto& candidate : candidates) {
      if (budget_ <= 0 || bound < 0) break;
      const std::string_view name = std::invoke(name_of, candidate);
      if (const int distance = Distance(word, name, bound); distance <= bound) {
        best = name;
        bound = distance - 1;
      }
    }
    return best;
  }

 private:
  static int Tolerance(std::string_view word);
  // Edits from `a` to `b`, ignoring case, a swap counting as one; or anything above `bound`.
  int Distance(std::string_view a, std::string_view b, int bound);

  int64_t budget_ = 20'000'000;
};

// "did you mean `name`?", or empty for an empty name.
std::string DidYouMean(std::string_view name);
// A hint for a string that is not one of `values`: the closest, or else the first few.
std::string SuggestValue(std::string_view given, std::span<const std::string> values,
                         Speller& speller);

}  // namespace surefoot
