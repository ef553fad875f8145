#include "surefoot/value.h"

#include <algorithm>

namespace surefoot::client {

bool SameValue(const v1::Value& a, const v1::Value& b) {
  if (a.kind_case() != b.kind_case()) {
    const std::optional<double> number = FromValue<double>(a);
    return number && number == FromValue<double>(b);
  }
  return a.bool_value() == b.bool_value() && a.int_value() == b.int_value() &&
         a.double_value() == b.double_value() && a.string_value() == b.string_value() &&
         a.json_value() == b.json_value();
}

std::string FlatName(std::string_view variable, std::span<const std::string> keys) {
  std::string name(variable);
  for (const std::string& key : keys) name.append(&key == keys.data() ? "[" : ", ").append(key);
  if (!keys.empty()) name += ']';
  return name;
}

std::string_view VariableOf(std::string_view flat_name) {
  return flat_name.substr(0, flat_name.find('['));
}

std::vector<std::string> KeysOf(std::string_view flat_name) {
  std::vector<std::string> keys;
  for (size_t begin = VariableOf(flat_name).size() + 1; begin < flat_name.size();) {
    const size_t end = std::min(flat_name.find(", ", begin), flat_name.size() - 1);
    keys.emplace_back(flat_name.substr(begin, end - begin));
    begin = end + 2;
  }
  return keys;
}

}  // namespace surefoot::client
