#include "client/cli/command_line/subcommand.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/terminal/words.h"
#include "planner/expressions/spelling.h"

namespace surefoot::cli {
namespace {

std::string AsWord(const std::string& text) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"_", "-"}});
}

size_t FindWord(const char* flag, const std::vector<std::string>& words, const std::string& text) {
  const auto word = std::ranges::find(words, AsWord(text));
  if (word != words.end()) return word - words.begin();
  throw CLI::ValidationError(
      flag, "`" + text + "` is not one of " + absl::StrJoin(words, ", ") + Suggestion(text, words));
}

}  // namespace

std::string Suggestion(const std::string& given, const std::vector<std::string>& words) {
  const std::string hint = DidYouMean(Speller::Brief().Closest(given, words));
  return hint.empty() ? hint : "; " + hint;
}

CLI::App& AddCommand(CLI::App& parent, const char* name, Command command, Help help,
                     Invocation& invocation) {
  CLI::App& app = *parent.add_subcommand(name, help.summary);
  app.footer(absl::StrCat("Examples:\n  ", absl::StrReplaceAll(help.examples, {{"\n", "\n  "}})));
  app.callback([&invocation, command] { invocation.command = command; });
  app.add_flag("--json", invocation.json, "Print the result as JSON");
  return app;
}

CLI::Option* AddList(CLI::App& app, const char* name, const char* value_name,
                     std::vector<std::string>& values, const char* description) {
  // Bound to a vector, CLI11 would split `[a,b]` and take the words that follow as well.
  const auto keep = [&values](const CLI::results_t& given) {
    values = given;
    return true;
  };
  return app.add_option(name, keep, description)->take_all()->option_text(value_name);
}

CLI::Option* AddDuration(CLI::App& app, const char* name, absl::Duration& duration,
                         const char* description) {
  const auto parse = [&duration, name](const std::string& text) {
    duration = ParseDuration(text).value_or(absl::ZeroDuration());
    if (duration <= absl::ZeroDuration() || duration > absl::Hours(24 * 366)) {
      throw CLI::ValidationError(name, "`" + text + "` is not a duration such as 500ms, 30s or 2h");
    }
  };
  return app.add_option_function<std::string>(name, parse, description)->option_text("DURATION");
}

CLI::Option* AddWord(CLI::App& app, const char* name, const std::vector<std::string>& words,
                     std::function<void(size_t)> choose, const char* description) {
  const auto parse = [name, words, choose = std::move(choose)](const std::string& text) {
    choose(FindWord(name, words, text));
  };
  return app.add_option_function<std::string>(name, parse, description)
      ->option_text(absl::StrJoin(words, "|"));
}

CLI::Option* AddEnumList(CLI::App& app, const char* name,
                         const google::protobuf::EnumDescriptor& type, std::function<void(int)> add,
                         const char* description) {
  std::vector<std::string> words;
  for (int i = 1; i < type.value_count(); ++i) {
    words.push_back(AsWord(ShortName(type, type.value(i)->number())));
  }
  const auto parse = [name, words, &type, add = std::move(add)](const CLI::results_t& given) {
    for (const std::string& list : given) {
      for (const absl::string_view text : absl::StrSplit(list, ',')) {
        const size_t position =
            FindWord(name, words, std::string(absl::StripAsciiWhitespace(text)));
        add(type.value(static_cast<int>(position) + 1)->number());
      }
    }
    return true;
  };
  return app.add_option(name, parse, absl::StrCat(description, ": ", absl::StrJoin(words, ", ")))
      ->take_all()
      ->option_text("A,B");
}

void AddUnknownFlag(CLI::App& app, SituationFlags& flags) {
  AddList(app, "--unknown", "NAME", flags.unknown, "Make a variable unknown; may be repeated");
}

void AddValueFlags(CLI::App& app, SituationFlags& flags) {
  AddList(app, "--set", "NAME=VALUE", flags.values, "Give a variable a value; may be repeated");
  AddUnknownFlag(app, flags);
}

void AddObjectsFlag(CLI::App& app, SituationFlags& flags) {
  AddList(app, "--objects", "TYPE=A,B", flags.objects, "Add objects to a type; may be repeated");
}

void AddSituationFlags(CLI::App& app, SituationFlags& flags) {
  AddValueFlags(app, flags);
  AddObjectsFlag(app, flags);
  AddList(app, "--goal", "GOAL", flags.goals,
          "Pursue only this: a goal's name, or a condition; may be repeated");
}

void AddSearchFlags(CLI::App& app, SearchFlags& flags) {
  AddChoice(app, "--strategy", flags.strategy,
            {{"auto", v1::STRATEGY_AUTO},
             {"optimal", v1::STRATEGY_OPTIMAL},
             {"fast", v1::STRATEGY_FAST},
             {"backward-chaining", v1::STRATEGY_BACKWARD_CHAINING}},
            "How to search (default: auto)")
      ->group("Search");
  app.add_option("--effort", flags.effort, "The most work to spend, counted and not timed")
      ->check(CLI::Range(int64_t{1}, std::numeric_limits<int64_t>::max()))
      ->option_text("N")
      ->group("Search");
  AddDuration(app, "--time-limit", flags.time_limit, "The most time to spend, such as 30s")
      ->group("Search");
  app.add_option("--max-goals", flags.max_goals, "Plan for only this many of the open goals")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->option_text("N")
      ->group("Search");
}

void AddServerFlags(CLI::App& app, ServerFlags& flags, const char* address_description) {
  const auto add = [&](const char* name, const char* value_name, std::string& value,
                       const char* description) {
    app.add_option(name, value, description)->option_text(value_name)->group("Server");
  };
  add("--server", "HOST:PORT", flags.address, address_description);
  add("--token", "TOKEN", flags.token, "The bearer token; $SUREFOOT_TOKEN keeps it out of `ps`");
  app.add_flag("--tls", flags.tls, "Use TLS, trusting the system's authorities")->group("Server");
  add("--tls-ca", "FILE", flags.tls_ca, "Use TLS, trusting this authority ($SUREFOOT_TLS_CA)");
  add("--tls-cert", "FILE", flags.tls_cert, "The client's certificate ($SUREFOOT_CLIENT_CERT)");
  add("--tls-key", "FILE", flags.tls_key, "The client's key ($SUREFOOT_CLIENT_KEY)");
  AddDuration(app, "--timeout", flags.timeout, "How long to wait for an answer (default: 30s)")
      ->group("Server");
}

void AddServerOrStoreFlags(CLI::App& app, ServerFlags& flags) {
  AddServerFlags(app, flags, "The server (default: $SUREFOOT_SERVER or 127.0.0.1:50051)");
  app.add_option("--store", flags.store, "Need no server: use this SQLite file, or :memory:")
      ->option_text("FILE")
      ->excludes("--server")
      ->group("Server");
}

}  // namespace surefoot::cli
