#include "client/cpp/src/objects.h"

#include <set>

namespace surefoot::client {
namespace {

// A variable with more entries than this holds only those that were given a value.
constexpr double kMostDefaultEntries = 100'000;

void AddEntries(const v1::Variable& variable, const Objects& objects,
                std::vector<std::string>& keys, State& entries) {
  if (std::ssize(keys) == variable.keys_size()) {
    entries[FlatName(variable.name(), keys)] = variable.initial();
    return;
  }
  for (const std::string& object : objects.at(variable.keys(std::ssize(keys)))) {
    keys.push_back(object);
    AddEntries(variable, objects, keys, entries);
    keys.pop_back();
  }
}

}  // namespace

Objects AllObjects(const v1::Role& role, const Objects& added) {
  std::map<std::string, std::string> parents;
  for (const v1::ObjectType& type : role.types()) parents[type.name()] = type.parent();
  Objects objects;
  std::set<std::pair<std::string, std::string>> seen;
  const auto add = [&](std::string type, const auto& names) {
    for (; !type.empty(); type = parents[type]) {
      std::vector<std::string>& members = objects[type];
      for (const std::string& name : names) {
        if (seen.emplace(type, name).second) members.push_back(name);
      }
    }
  };
  for (const v1::ObjectType& type : role.types()) add(type.name(), type.objects());
  for (const v1::ObjectType& type : role.types()) {
    const auto names = added.find(type.name());
    if (names != added.end()) add(type.name(), names->second);
  }
  return objects;
}

State DefaultEntries(const v1::Role& role, const Objects& objects) {
  State entries;
  for (const v1::Variable& variable : role.state()) {
    if (variable.keys().empty() || IsUnknown(variable.initial())) continue;
    double count = 1;
    for (const std::string& type : variable.keys()) {
      count *= objects.contains(type) ? objects.at(type).size() : 0;
    }
    std::vector<std::string> keys;
    if (count > 0 && count <= kMostDefaultEntries) AddEntries(variable, objects, keys, entries);
  }
  for (const auto& [name, value] : role.initial_entries()) entries[name] = value;
  return entries;
}

void CopyObjects(const Objects& from, google::protobuf::Map<std::string, v1::Objects>& to) {
  for (const auto& [type, names] : from) to[type].mutable_names()->Add(names.begin(), names.end());
}

}  // namespace surefoot::client
