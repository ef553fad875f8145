#include "planner/expressions/spelling.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "absl/strings/ascii.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/text.h"

namespace surefoot {

int Speller::Tolerance(std::string_view word) {
  return std::min(3, static_cast<int>(word.size() + 1) / 3);
}

int Speller::Distance(std::string_view a, std::string_view b, int bound) {
  --budget_;
  const int rows = static_cast<int>(a.size());
  const int columns = static_cast<int>(b.size());
  if (b.size() > kMaxNameBytes || std::abs(rows - columns) > bound) return bound + 1;
  const auto same = [&](int i, int j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::array<std::array<int, kMaxNameBytes + 1>, 3> table;  // The last three rows.
  std::iota(table[0].begin(), table[0].begin() + columns + 1, 0);
  for (int i = 1; i <= rows; ++i) {
    auto& row = table[i % 3];
    const auto& above = table[(i - 1) % 3];
    int least = row[0] = i;
    for (int j = 1; j <= columns; ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], table[(i - 2) % 3][j - 2] + 1);
      }
      least = std::min(least, row[j]);
    }
    budget_ -= columns;
    if (least > bound) return least;
  }
  return table[rows % 3][columns];
}

std::string DidYouMean(std::string_view name) {
  return name.empty() ? "" : "did you mean " + Quoted(name) + "?";
}

std::string SuggestValue(std::string_view given, std::span<const std::string> values,
                         Speller& speller) {
  if (const auto closest = speller.Closest(given, values); !closest.empty()) {
    return DidYouMean(closest);
  }
  constexpr size_t kShown = 8;
  std::string hint = "its values are ";
  for (size_t i = 0; i < std::min(values.size(), kShown); ++i) {
    hint += (i == 0 ? "" : ", ") + Quoted(values[i]);
  }
  return values.size() > kShown ? hint + ", …" : hint;
}

}  // namespace surefoot
