#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/map.h"
#include "surefoot/v1/value.pb.h"

namespace surefoot::client {

// Values by flat name, such as `ammo` or `distance[hall, lab]`. An empty Value is unknown.
using State = google::protobuf::Map<std::string, v1::Value>;

// The data of a `json` variable, as text. Empty text is unknown.
struct Json {
  bool operator==(const Json&) const = default;

  std::string text;
};

template <typename T>
v1::Value ToValue(const T& from) {
  v1::Value value;
  if constexpr (std::same_as<T, bool>) {
    value.set_bool_value(from);
  } else if constexpr (std::integral<T>) {
    // Too large a number is then refused as no int, where a cast would make it negative.
    if (std::in_range<int64_t>(from)) {
      value.set_int_value(static_cast<int64_t>(from));
    } else {
      value.set_double_value(static_cast<double>(from));
    }
  } else if constexpr (std::floating_point<T>) {
    value.set_double_value(from);
  } else if constexpr (std::same_as<T, Json>) {
    if (!from.text.empty()) value.set_json_value(from.text);
  } else {
    value.set_string_value(std::string(from));
  }
  return value;
}

template <typename T>
v1::Value ToValue(const std::optional<T>& from) {
  return from ? ToValue(*from) : v1::Value();
}

// Nothing if the value is unknown, or if a T cannot hold it.
template <typename T>
std::optional<T> FromValue(const v1::Value& value) {
  if constexpr (std::same_as<T, bool>) {
    if (value.has_bool_value()) return value.bool_value();
  } else if constexpr (std::integral<T>) {
    if (value.has_int_value() && std::in_range<T>(value.int_value())) {
      return static_cast<T>(value.int_value());
    }
  } else if constexpr (std::floating_point<T>) {
    if (value.has_double_value()) return static_cast<T>(value.double_value());
    if (value.has_int_value()) return static_cast<T>(value.int_value());
  } else if constexpr (std::same_as<T, Json>) {
    if (value.has_json_value()) return Json{value.json_value()};
    if (value.kind_case() == v1::Value::KIND_NOT_SET) return Json();
  } else {
    static_assert(std::same_as<T, std::string>, "text is kept in a std::string, which owns it");
    if (value.has_string_value()) return value.string_value();
  }
  return std::nullopt;
}

inline bool IsUnknown(const v1::Value& value) {
  return value.kind_case() == v1::Value::KIND_NOT_SET;
}

// Unknown if the state does not have the name.
inline const v1::Value& ValueIn(const State& state, const std::string& name) {
  const auto entry = state.find(name);
  return entry == state.end() ? v1::Value::default_instance() : entry->second;
}

// An int equals the double of the same size, and unknown equals unknown.
bool SameValue(const v1::Value& a, const v1::Value& b);

// `distance` and {`hall`, `lab`} give `distance[hall, lab]`, and the other two take it apart.
std::string FlatName(std::string_view variable, std::span<const std::string> keys);
std::string_view VariableOf(std::string_view flat_name);
std::vector<std::string> KeysOf(std::string_view flat_name);

}  // namespace surefoot::client
