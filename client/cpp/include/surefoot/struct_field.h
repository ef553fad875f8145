#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "surefoot/binding.h"

// How <surefoot/bind.h> reads and writes ordinary C++ values. A keyed variable is a map from
// strings, nested once for each further key.
namespace surefoot::client::internal {

using Keys = std::span<const std::string>;

template <typename T>
concept Keyed = requires { typename T::mapped_type; };

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

// Adds the entries in which `now` differs from `before`. Either may be null, for "absent".
template <typename T>
void AddDifferences(const T* before, const T* now, const std::string& variable,
                    std::vector<std::string>& keys, State& out) {
  if (before && now && *before == *now) return;
  if constexpr (Keyed<T>) {
    const auto find = [](const T* map, const std::string& key) -> const typename T::mapped_type* {
      if (!map) return nullptr;
      const auto entry = map->find(key);
      return entry == map->end() ? nullptr : &entry->second;
    };
    const auto descend = [&](const std::string& key) {
      keys.push_back(key);
      AddDifferences(find(before, key), find(now, key), variable, keys, out);
      keys.pop_back();
    };
    if (now) {
      for (const auto& entry : *now) descend(entry.first);
    }
    if (before) {
      for (const auto& entry : *before) {
        if (!find(now, entry.first)) descend(entry.first);
      }
    }
  } else {
    out[FlatName(variable, keys)] = now ? ToValue(*now) : v1::Value();
  }
}

template <typename T>
v1::Value Read(const T& from, Keys keys) {
  if constexpr (Keyed<T>) {
    const auto entry = keys.empty() ? from.end() : from.find(keys.front());
    return entry == from.end() ? v1::Value() : Read(entry->second, keys.subspan(1));
  } else {
    return ToValue(from);
  }
}

// An unknown value empties an optional, erases a map's entry, and leaves anything else as it is.
template <typename T>
bool Write(T& to, Keys keys, const v1::Value& value) {
  if constexpr (Keyed<T>) {
    if (keys.empty()) return false;
    if (keys.size() > 1 || !IsUnknown(value)) return Write(to[keys[0]], keys.subspan(1), value);
    to.erase(keys[0]);
    return true;
  } else if constexpr (Optional<T>) {
    to = FromValue<typename T::value_type>(value);
    return keys.empty() && (to || IsUnknown(value));
  } else {
    const std::optional<T> known = FromValue<T>(value);
    if (known) to = *known;
    return keys.empty() && (known || IsUnknown(value));
  }
}

// Finds the agent's changes by comparing its member with a copy.
template <typename T>
class StructField : public Field {
 public:
  StructField(std::string variable, T& member) : variable_(std::move(variable)), member_(member) {}

  void TakeChanges(State& changes) override {
    if (taken_ && copy_ == member_) return;
    std::vector<std::string> keys;
    AddDifferences(taken_ ? &copy_ : nullptr, &member_, variable_, keys, changes);
    copy_ = member_;
    taken_ = true;
  }

  v1::Value Get(const std::string& name) const override { return Read(member_, KeysOf(name)); }

  bool Set(const std::string& name, const v1::Value& value) override {
    const std::vector<std::string> keys = KeysOf(name);
    const bool fits = Write(member_, keys, value);
    return Write(copy_, keys, value) && fits;
  }

 private:
  std::string variable_;
  T& member_;
  T copy_{};
  bool taken_ = false;
};

}  // namespace surefoot::client::internal
