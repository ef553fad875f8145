// Declares subcommands, and the flags that several of them share.

#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/cli/invocation.h"

namespace surefoot::cli {

struct Help {
  const char* summary;
  const char* examples;
};

// "; did you mean `word`?", or nothing if none of `words` is close.
std::string Suggestion(const std::string& given, const std::vector<std::string>& words);

// Adds a subcommand that sets `invocation.command`.
CLI::App& AddCommand(CLI::App& parent, const char* name, Command command, Help help,
                     Invocation& invocation);

// A flag that may be repeated, with one value each time.
CLI::Option* AddList(CLI::App& app, const char* name, const char* value_name,
                     std::vector<std::string>& values, const char* description);

CLI::Option* AddDuration(CLI::App& app, const char* name, absl::Duration& duration,
                         const char* description);

// A flag or an argument that takes one of `words`, and calls `choose` with its position.
CLI::Option* AddWord(CLI::App& app, const char* name, const std::vector<std::string>& words,
                     std::function<void(size_t)> choose, const char* description);

template <typename T>
CLI::Option* AddChoice(CLI::App& app, const char* name, T& value,
                       const std::vector<std::pair<std::string, T>>& choices,
                       const char* description) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  return AddWord(
      app, name, words, [&value, choices](size_t i) { value = choices[i].second; }, description);
}

// A flag that takes any of an enum's values but its first, with commas or by being repeated.
CLI::Option* AddEnumList(CLI::App& app, const char* name,
                         const google::protobuf::EnumDescriptor& type, std::function<void(int)> add,
                         const char* description);

void AddValueFlags(CLI::App& app, SituationFlags& flags);
void AddUnknownFlag(CLI::App& app, SituationFlags& flags);
void AddObjectsFlag(CLI::App& app, SituationFlags& flags);
// All of the above, and goals.
void AddSituationFlags(CLI::App& app, SituationFlags& flags);
void AddSearchFlags(CLI::App& app, SearchFlags& flags);
void AddServerFlags(CLI::App& app, ServerFlags& flags, const char* address_description);
void AddServerOrStoreFlags(CLI::App& app, ServerFlags& flags);

struct Declaration {
  std::string_view name;
  void (*declare)(CLI::App& root, Invocation& invocation);
};

// In the order of the help.
std::vector<Declaration> AuthoringCommands();
std::vector<Declaration> OperatingCommands();

}  // namespace surefoot::cli
