#include "planner/roles/flat_name.h"

#include "planner/expressions/text.h"

namespace surefoot {

std::optional<FlatName> SplitFlatName(std::string_view text) {
  text = Trim(text);
  size_t delimiter = text.find('[');
  FlatName name = {Trim(text.substr(0, delimiter))};
  if (delimiter == std::string_view::npos) return name;
  if (text.back() != ']') return std::nullopt;
  text.remove_suffix(1);
  while (delimiter != std::string_view::npos) {
    text.remove_prefix(delimiter + 1);
    delimiter = text.find(',');
    name.keys.push_back(Trim(text.substr(0, delimiter)));
  }
  return name;
}

std::string ToString(const FlatName& name) {
  std::string text(name.variable);
  for (size_t i = 0; i < name.keys.size(); ++i) {
    text.append(i == 0 ? "[" : ", ").append(name.keys[i]);
  }
  if (!name.keys.empty()) text += ']';
  return text;
}

}  // namespace surefoot
