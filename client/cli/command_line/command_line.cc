#include "client/cli/command_line/command_line.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "client/cli/command_line/subcommand.h"
#include "client/cli/terminal/console.h"

namespace surefoot::cli {
namespace {

constexpr char kFooter[] = R"(Examples:
  surefoot check soldier.yaml
  surefoot plan soldier.yaml --set health=80
  surefoot test soldier.test.yaml
  surefoot role apply soldier.yaml --server 127.0.0.1:50051

Run `surefoot COMMAND --help` for a command's flags and examples.
Exit status: 0 fine; 1 a goal left unplanned, or a test or run failed; 2 bad input;
3 the server could not be reached, or refused.)";

// Leaves out CLI11's type names, such as `TEXT ... REQUIRED`, which say nothing here.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(26);
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_option_text().empty() ? "" : " " + option->get_option_text();
  }
};

struct Reached {
  const CLI::App* app;
  std::string words;  // As in `surefoot role`.
};

// The innermost command that the command line named.
Reached InnermostCommand(const CLI::App& root) {
  Reached reached{&root, root.get_name()};
  while (!reached.app->get_subcommands().empty()) {
    reached.app = reached.app->get_subcommands().front();
    absl::StrAppend(&reached.words, " ", reached.app->get_name());
  }
  return reached;
}

std::string HelpText(const CLI::App& root) {
  const Reached reached = InnermostCommand(root);
  const std::string text =
      root.get_formatter()->make_help(reached.app, reached.words, CLI::AppFormatMode::Normal);
  return absl::StrReplaceAll(text, {{"\n\n\n", "\n\n"}});
}

bool IsGroup(const CLI::App& app) { return !app.get_subcommands(nullptr).empty(); }

// Declaring every flag of every command takes longer than a small plan, so when the first word
// names a command, only that one is declared.
void DeclareCommands(std::string_view first_word, CLI::App& root, Invocation& invocation) {
  std::vector<Declaration> commands = AuthoringCommands();
  std::ranges::copy(OperatingCommands(), std::back_inserter(commands));
  const bool named = std::ranges::count(commands, first_word, &Declaration::name) > 0;
  for (const Declaration& command : commands) {
    if (!named || command.name == first_word) command.declare(root, invocation);
  }
}

// The commands and flags that may follow.
std::vector<std::string> WordsAfter(const CLI::App& app) {
  std::vector<std::string> words;
  for (const CLI::App* command : app.get_subcommands(nullptr)) words.push_back(command->get_name());
  for (const CLI::Option* flag : app.get_options()) {
    if (flag->nonpositional()) words.push_back(flag->get_name());
  }
  return words;
}

Exit Refuse(const CLI::App& root, std::string message) {
  const Reached reached = InnermostCommand(root);
  // A misspelt word causes other mistakes, so it is the one to name.
  if (const std::vector<std::string> extras = root.remaining(/*recurse=*/true); !extras.empty()) {
    const bool flag = extras.front().starts_with('-');
    const char* kind = IsGroup(*reached.app) ? "command" : "further argument";
    message =
        absl::StrCat("`", reached.words, "` has no ", flag ? "flag" : kind, " `", extras.front(),
                     "`", Suggestion(extras.front(), WordsAfter(*reached.app)));
    if (flag && reached.app != &root && reached.app->remaining().empty()) {
      message = absl::StrCat("`", extras.front(), "` must come after `", reached.words, "`");
    }
  }
  PrintError(absl::StrCat(message, "\nRun `", reached.words, " --help` to see how it is used."));
  return Exit::kBadInput;
}

}  // namespace

std::variant<Invocation, Exit> ParseCommandLine(int argc, const char* const* argv) {
  Invocation invocation;
  CLI::App app("Write, understand, test and operate the roles of goal-oriented agents.",
               "surefoot");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "surefoot " SUREFOOT_VERSION, "Show the version");
  app.require_subcommand(0, 1)->group("From files")->footer(kFooter);
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  DeclareCommands(words.empty() ? "" : words.front(), app, invocation);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back.
  } catch (const CLI::CallForVersion& version) {
    Out().Line({version.what()});
    return Exit::kFine;
  } catch (const CLI::CallForHelp&) {
    Out().Document(HelpText(app));
    return Exit::kFine;
  } catch (const CLI::ParseError& error) {
    return Refuse(app, error.what());
  }
  if (IsGroup(*InnermostCommand(app).app)) {
    Err().Document(HelpText(app));
    return Exit::kBadInput;
  }
  return invocation;
}

}  // namespace surefoot::cli
