#pragma once

#include <algorithm>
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
  if constexpr (Keyed<T>) {
    using Entry = typename T::mapped_type;
    const auto descend = [&](const std::string& key, const Entry* was, const Entry* is) {
      if (was && is && *was == *is) return;
      keys.push_back(key);
      AddDifferences(was, is, variable, keys, out);
      keys.pop_back();
    };
    const T none;
    const T& old_map = before ? *before : none;
    const T& new_map = now ? *now : none;
    size_t kept = 0;
    auto old = old_map.begin();
    for (const auto& [key, value] : new_map) {
      // The two mostly have the same keys in the same order, so a search is seldom needed.
      if (old == old_map.end() || old->first != key) old = old_map.find(key);
      const bool found = old != old_map.end();
      descend(key, found ? &old++->second : nullptr, &value);
      kept += found ? 1 : 0;
    }
    if (kept == old_map.size()) return;
    for (const auto& [key, value] : old_map) {
      if (new_map.find(key) == new_map.end()) descend(key, &value, nullptr);
    }
  } else if (!before || !now || *before != *now) {
    out[FlatName(variable, keys)] = now ? ToValue(*now) : v1::Value();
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
    to = IsUnknown(value) ? std::nullopt : FromValue<typename T::value_type>(value);
    return keys.empty() && (to || IsUnknown(value));
  } else {
    const std::optional<T> known = FromValue<T>(value);
    if (known) to = *known;
    return keys.empty() && (known || IsUnknown(value));
  }
}

// Erases all that lies under these keys, at any depth.
template <typename T>
void EraseKeys(T& from, const std::set<std::string>& keys) {
  if constexpr (Keyed<T>) {
    for (const std::string& key : keys) from.erase(key);
    for (auto& [key, inner] : from) EraseKeys(inner, keys);
  }
}

// A value as it was. A map's entries lie side by side in the order of its iterators, so checking
// that nothing has changed chases the pointers of one map instead of two.
template <typename T>
class Snapshot {
 public:
  explicit Snapshot(T value) : value_(std::move(value)) {}

  bool Matches(const T& value) const { return value_ == value; }

 private:
  T value_;
};

template <Keyed T>
class Snapshot<T> {
 public:
  explicit Snapshot(const T& map) {
    entries_.reserve(map.size());
    for (const auto& [key, value] : map) entries_.emplace_back(key, value);
  }

  bool Matches(const T& map) const {
    return map.size() == entries_.size() &&
           std::equal(entries_.begin(), entries_.end(), map.begin(),
                      [](const auto& before, const auto& now) {
                        return before.second.Matches(now.second) && before.first == now.first;
                      });
  }

  // Takes in each value that differs, after calling `changed(key, value)`. Gives up, with false, on
  // finding that the keys differ.
  template <typename Changed>
  bool Follow(const T& map, const Changed& changed) {
    if (map.size() != entries_.size()) return false;
    auto before = entries_.begin();
    for (const auto& [key, value] : map) {
      auto& [old_key, old_value] = *before++;
      if (old_key != key) return false;
      if (old_value.Matches(value)) continue;
      changed(key, value);
      old_value = Snapshot<typename T::mapped_type>(value);
    }
    return true;
  }

 private:
  std::vector<std::pair<std::string, Snapshot<typename T::mapped_type>>> entries_;
};

// Finds the agent's changes by comparing its member with a copy.
template <typename T>
class StructField : public Field {
 public:
  StructField(std::string variable, T& member) : variable_(std::move(variable)), member_(member) {}

  void TakeChanges(State& changes) override {
    if (snapshot_ && TakeQuickly(changes)) return;
    std::vector<std::string> keys;
    AddDifferences(taken_ ? &copy_ : nullptr, &member_, variable_, keys, changes);
    copy_ = member_;
    snapshot_.emplace(member_);
    taken_ = true;
  }

  bool Set(const std::string& name, const v1::Value& value) override {
    const std::vector<std::string> keys = KeysOf(name);
    snapshot_.reset();
    const bool fits = Write(member_, keys, value);
    return Write(copy_, keys, value) && fits;
  }

  void Forget(const std::set<std::string>& objects) override {
    snapshot_.reset();
    EraseKeys(member_, objects);
    EraseKeys(copy_, objects);
  }

  void AddAll(State& values) const override {
    std::vector<std::string> keys;
    if constexpr (!Keyed<T>) AddDifferences<T>(nullptr, &member_, variable_, keys, values);
  }

 private:
  // False if that takes more than one pass over the snapshot.
  bool TakeQuickly(State& changes) {
    if constexpr (Keyed<T>) {
      return snapshot_->Follow(member_, [&](const std::string& key, const auto& value) {
        std::vector<std::string> keys = {key};
        AddDifferences(&copy_[key], &value, variable_, keys, changes);
        copy_[key] = value;
      });
    } else {
      return snapshot_->Matches(member_);
    }
  }

  std::string variable_;
  T& member_;
  T copy_{};
  std::optional<Snapshot<T>> snapshot_;  // Of the copy, unless Set has changed that since.
  bool taken_ = false;
};

}  // namespace surefoot::client::internal
