#include "client/cli/terminal/layout.h"

#include <clocale>
#include <cwchar>

#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

int WidthOf(char32_t character) {
  if (character < 0x80) return 1;
  // Our text is UTF-8, whatever the user's locale is.
  static const auto kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto previous = uselocale(kUtf8);
  const int width = wcwidth(static_cast<wchar_t>(character));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

}  // namespace

int DisplayWidth(std::string_view text) {
  const std::string shown = Printable(text);
  int width = 0;
  for (std::string_view rest = shown; !rest.empty();) width += WidthOf(TakeCharacter(rest));
  return width;
}

std::vector<std::string> WrapWords(const std::vector<std::string>& words, int width) {
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (!lines.empty() && DisplayWidth(lines.back()) + 1 + DisplayWidth(word) <= width) {
      lines.back() += ' ' + word;
    } else {
      lines.push_back(word);
    }
  }
  return lines;
}

std::vector<std::string> WrapList(std::vector<std::string> items, int width) {
  for (size_t i = 0; i + 1 < items.size(); ++i) items[i] += ',';
  return WrapWords(items, width);
}

}  // namespace surefoot::cli
