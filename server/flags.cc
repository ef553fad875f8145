#include "server/flags.h"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/store/open.h"

namespace surefoot::server {
namespace {

std::string CheckAddress(const std::string& address) {
  if (absl::StartsWith(address, "unix:")) return "";
  const size_t colon = address.rfind(':');
  int port = -1;
  const bool valid = colon != std::string::npos && colon > 0 &&
                     absl::SimpleAtoi(address.substr(colon + 1), &port) && port >= 0 &&
                     port < 65536;
  return valid ? "" : "give HOST:PORT, such as 127.0.0.1:50051 or 0.0.0.0:50051";
}

// Adds flags, each with its variable: --max-runs is also SUREFOOT_MAX_RUNS.
class FlagAdder {
 public:
  explicit FlagAdder(CLI::App& app) : app_(app) {}

  template <typename T>
  CLI::Option* Value(const std::string& name, T& value, const std::string& help) {
    return FromEnvironment(app_.add_option(name, value, help)->capture_default_str());
  }

  CLI::Option* Switch(const std::string& name, bool& value, const std::string& help) {
    return FromEnvironment(app_.add_flag(name, value, help));
  }

  void Duration(const std::string& name, absl::Duration& value, absl::Duration least,
                const std::string& help) {
    const auto parse = [name, &value, least](const std::string& text) {
      if (!absl::ParseDuration(text, &value) || value < least) {
        throw CLI::ValidationError(name, "give a time such as 30s, 10m or 168h, of at least " +
                                             absl::FormatDuration(least));
      }
    };
    FromEnvironment(app_.add_option_function<std::string>(name, parse, help))
        ->type_name("TIME")
        ->default_str(absl::FormatDuration(value));
  }

  void Size(const std::string& name, size_t& bytes, const std::string& help) {
    Value(name, bytes, help)
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
        ->type_name("SIZE")
        ->default_str(absl::StrCat(bytes >> 20, "MiB"));
  }

  // Reads the named file into `contents`. An empty one would quietly turn a protection off.
  void File(const std::string& name, std::string& contents, const std::string& help) {
    const auto read = [name, &contents](const std::string& path) {
      if (path.empty()) throw CLI::ValidationError(name, "give the name of a file");
      std::ostringstream text;
      if (!(text << std::ifstream(path).rdbuf())) {
        throw CLI::ValidationError(name, path + " is empty or cannot be read");
      }
      contents = text.str();
    };
    FromEnvironment(app_.add_option_function<std::string>(name, read, help))->type_name("FILE");
  }

 private:
  static CLI::Option* FromEnvironment(CLI::Option* option) {
    const std::string name = absl::StrReplaceAll(option->get_single_name(), {{"-", "_"}});
    return option->envname("SUREFOOT_" + absl::AsciiStrToUpper(name));
  }

  CLI::App& app_;
};

void AddFlags(CLI::App& app, Flags& flags) {
  Options& options = flags.options;
  FlagAdder add(app);
  add.Value("--listen", options.listen, "Address for gRPC. Port 0 picks a free one")
      ->check(CheckAddress);
  add.Value("--metrics-listen", options.metrics_listen, "Address for /metrics, or '' for none")
      ->check(
          [](const std::string& address) { return address.empty() ? "" : CheckAddress(address); });
  add.Value("--store", options.store, "A SQLite file, :memory:, or postgres://…")
      ->check([](const std::string& store) {
        return std::string(StoreLocation::Parse(store).status().message());
      });
  const std::map<std::string, LogLevel> levels = {{"debug", LogLevel::kDebug},
                                                  {"info", LogLevel::kInfo},
                                                  {"warning", LogLevel::kWarning},
                                                  {"error", LogLevel::kError}};
  add.Value("--log-level", flags.log_level, "debug, info, warning or error")
      ->transform(CLI::CheckedTransformer(levels, CLI::ignore_case).description(""))
      ->type_name("LEVEL")
      ->default_str("info");

  app.option_defaults()->group("Access");
  add.File("--tokens-file", options.tokens,
           "Lines of `SCOPE TOKEN`; the scopes are read, agent, operator and admin. "
           "SUREFOOT_TOKENS may hold the same, separated by commas");
  add.File("--tls-cert", options.tls_certificate, "The server's certificate chain, as PEM");
  add.File("--tls-key", options.tls_key, "Its private key, as PEM");
  add.File("--tls-client-ca", options.tls_client_ca, "Require client certificates from this CA");
  add.Switch("--insecure", options.insecure, "Let anyone who can reach --listen do anything");

  app.option_defaults()->group("Times");
  const absl::Duration moment = absl::Milliseconds(100);
  add.Duration("--retention", options.retention, {}, "How long finished runs are kept");
  add.Duration("--shutdown-grace", options.shutdown_grace, {},
               "How long bodies get to finish after SIGTERM");
  add.Duration("--measure-timeout", options.measure_timeout, moment,
               "How long an agent gets for Start or Measure");
  add.Duration("--keepalive", options.keepalive, moment,
               "Time between pings; a peer gets twice that to answer");
  add.Duration("--lease", options.lease, moment, "How long a silent replica keeps its runs");
  add.Duration("--max-connection-age", options.max_connection_age, moment,
               "Among replicas, when a client is asked to connect again; its open calls go on");

  app.option_defaults()->group("Limits");
  add.Value("--max-runs", options.max_runs, "Runs open at once")
      ->check(CLI::Range(1, 10'000'000).description(""));
  add.Value("--max-queued-searches", options.max_queued_searches, "Hard searches waiting")
      ->check(CLI::Range(1, 10'000'000).description(""));
  add.Value("--search-threads", options.search_threads,
            "Hard searches at once; 0 is one a core, up to 8")
      ->check(CLI::Range(0, 1024).description(""));
  add.Duration("--max-search-time", options.max_search_time, moment, "Time for one search");
  add.Size("--search-memory", options.search_memory, "Memory for one search");
  add.Size("--cache-size", options.cache_size, "Memory for roles, models and idle instances");
}

void AddCommands(CLI::App& app, Flags& flags) {
  const auto add = [&](const char* name, Flags::Command command, const char* help,
                       const char* file_help) {
    CLI::App* const added = app.add_subcommand(name, help)->fallthrough();
    added->add_option("FILE", flags.backup_file, file_help)
        ->required()
        ->check([](const std::string& file) {  // A URL is not shown, as it may have a password.
          return absl::StrContains(file, "://")
                     ? "give a file. To copy from PostgreSQL, run `backup FILE --store URL` first"
                     : "";
        });
    added->footer("--store or SUREFOOT_STORE names the store, as it does for the server.");
    return added->callback([&flags, command] { flags.command = command; });
  };
  add("backup", Flags::Command::kBackUp, "Write the store to one file, even while servers use it",
      "Where to write it, or - for standard output");
  add("restore", Flags::Command::kRestore,
      "Fill a new store from a backup, or copy a SQLite store into PostgreSQL",
      "A backup, a SQLite store whose server has stopped, or - for standard input")
      ->add_flag("--replace", flags.replace, "Give up what is in an existing SQLite store");
  app.require_subcommand(0, 1);
}

// CLI11 passes over a variable that is set and empty, as one from an empty secret is. Its later
// versions also pass over one whose value fails its check.
void TakeSkippedVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const char* value = std::getenv(option->get_envname().c_str());
    if (value == nullptr || option->count() > 0) continue;
    try {
      option->add_result(std::string(value))->run_callback();
    } catch (const CLI::ParseError& error) {
      const char* const fault = *value == '\0' ? " is set and empty" : " is not valid";
      throw CLI::ValidationError(option->get_envname() + fault, error.what());
    }
  }
}

// Tokens have no flag, because any user of a machine can read a command line.
void TakeTokensVariable(std::string& tokens) {
  const char* const value = std::getenv("SUREFOOT_TOKENS");
  if (value == nullptr) return;
  if (tokens.empty() && *value == '\0') {
    throw CLI::ValidationError("SUREFOOT_TOKENS is set and empty",
                               "give `SCOPE TOKEN`, or unset it");
  }
  absl::StrAppend(&tokens, tokens.empty() ? "" : "\n", value);
}

}  // namespace

std::variant<Flags, int> ReadFlags(int argc, char** argv) {
  CLI::App app("Surefoot's server: plans for goal-oriented agents, and runs the plans with them.",
               "surefootd");
  app.set_version_flag("--version", "surefootd " SUREFOOT_VERSION);
  Flags flags;
  AddCommands(app, flags);
  AddFlags(app, flags);
  try {
    app.parse(argc, argv);
    TakeSkippedVariables(app);
    TakeTokensVariable(flags.options.tokens);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return flags;
}

}  // namespace surefoot::server
