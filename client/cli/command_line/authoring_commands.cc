// The subcommands that start from files.

#include "client/cli/command_line/subcommand.h"

namespace surefoot::cli {
namespace {

constexpr char kRoleFiles[] = "A role file, or a PDDL domain and problem";

void DeclareCheck(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "check", Command::kCheck,
                             {"Find mistakes in roles, and what may not do what you meant",
                              "surefoot check soldier.yaml\n"
                              "surefoot check --strict roles/*.yaml\n"
                              "surefoot check domain.pddl problem.pddl"},
                             in);
  app.add_option("FILE", in.files,
                 "Role, scenario or bindings files, or a PDDL domain and its problems")
      ->required();
  app.add_flag("--strict", in.strict, "Exit with status 1 if there are warnings");
}

void DeclarePlan(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "plan", Command::kPlan,
                             {"Plan toward a role's goals, and explain each verdict",
                              "surefoot plan soldier.yaml --set health=80\n"
                              "surefoot plan soldier.yaml --goal 'ammo > 40' --json\n"
                              "surefoot plan domain.pddl problem.pddl --plan-file plan.txt"},
                             in);
  app.add_option("FILE", in.files, kRoleFiles)->required();
  AddSituationFlags(app, in.situation);
  app.add_option("--plan-file", in.plan_file,
                 "Also write the plan in the PDDL competition's format")
      ->option_text("FILE");
  AddSearchFlags(app, in.search);
  app.add_option("--memory-limit", in.search.memory_mib,
                 "The most memory to use (default: 512; for PDDL, 4096)")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->option_text("MIB")
      ->group("Search");
}

void DeclareGraph(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "graph", Command::kGraph,
                             {"Draw a role's goals and actions, with the plan and what blocks it",
                              "surefoot graph soldier.yaml\n"
                              "surefoot graph soldier.yaml --format dot | dot -Tsvg > soldier.svg"},
                             in);
  app.add_option("FILE", in.files, kRoleFiles)->required();
  AddChoice(app, "--format", in.graph_format,
            {{"mermaid", GraphFormat::kMermaid}, {"dot", GraphFormat::kDot}},
            "The diagram's language (default: mermaid)")
      ->excludes("--json");
  AddChoice(
      app, "--show", in.graph_detail,
      {{"all", GraphDetail::kAll}, {"needed", GraphDetail::kNeeded}, {"plan", GraphDetail::kPlan}},
      "How much to draw (default: the most that stays legible)");
  AddSituationFlags(app, in.situation);
  AddSearchFlags(app, in.search);
}

void DeclareTest(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "test", Command::kTest,
                             {"Run the test cases of scenario files",
                              "surefoot test soldier.test.yaml\n"
                              "surefoot test roles/ --junit report.xml\n"
                              "surefoot test soldier.test.yaml --filter jammed --verbose"},
                             in);
  app.add_option("FILE", in.files, "Scenario files, or folders to search for *.test.yaml")
      ->required();
  app.add_option("--filter", in.filter, "Run only the cases whose role or name contains this")
      ->option_text("TEXT");
  app.add_option("--junit", in.junit_file, "Also write the results as JUnit XML")
      ->option_text("FILE");
  app.add_flag("-v,--verbose", in.verbose, "List the cases that pass too");
  AddServerFlags(app, in.server, "Run the cases that need no clock on this server");
}

void AddBindings(CLI::App& app, Invocation& in) {
  app.add_option("BINDINGS", in.files, "A bindings file, which names its role")->required();
  app.add_flag("--update-role", in.update_role,
               "Store the role even if it equals an earlier version");
}

void DeclareThink(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "think", Command::kThink,
                             {"Run a role whose bodies and sensors are shell commands",
                              "surefoot think web.bindings.yaml --store web.db\n"
                              "surefoot think web.bindings.yaml --instance web-1 --max-replans 3\n"
                              "surefoot think web.bindings.yaml --every 30s"},
                             in);
  AddBindings(app, in);
  app.add_option("--instance", in.name,
                 "The instance, created if need be (default: the role's name)")
      ->option_text("NAME");
  AddSituationFlags(app, in.situation);
  app.add_option("--max-replans", in.max_replans, "How often to plan again instead of failing")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()))
      ->option_text("N");
  AddDuration(app, "--every", in.every, "Think again after this pause, until interrupted");
  AddSearchFlags(app, in.search);
  AddServerOrStoreFlags(app, in.server);
}

void DeclareServe(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "serve", Command::kServe,
                             {"Work on all of a role's instances, with shell commands for bodies",
                              "surefoot serve refund.bindings.yaml --concurrency 20"},
                             in);
  AddBindings(app, in);
  app.add_option("--concurrency", in.concurrency,
                 "How many instances to work on at once (default: 1)")
      ->check(CLI::Range(1, 10'000))
      ->option_text("N");
  AddSearchFlags(app, in.search);
  AddServerOrStoreFlags(app, in.server);
}

void DeclareSchema(CLI::App& root, Invocation& in) {
  CLI::App& app = AddCommand(root, "schema", Command::kSchema,
                             {"Print the JSON Schema of a kind of file, for an editor",
                              "surefoot schema role > role.schema.json"},
                             in);
  AddChoice<std::string>(app, "KIND", in.name,
                         {{"role", "role"}, {"scenario", "scenario"}, {"bindings", "bindings"}},
                         "The kind of file")
      ->required();
}

}  // namespace

std::vector<Declaration> AuthoringCommands() {
  return {{"check", DeclareCheck},  {"plan", DeclarePlan},   {"graph", DeclareGraph},
          {"test", DeclareTest},    {"think", DeclareThink}, {"serve", DeclareServe},
          {"schema", DeclareSchema}};
}

}  // namespace surefoot::cli
