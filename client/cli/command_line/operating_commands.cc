// The subcommands that act on a server.

#include "client/cli/command_line/subcommand.h"

namespace surefoot::cli {
namespace {

constexpr char kOperatingGroup[] = "Against a server";

CLI::App& AddNoun(CLI::App& root, const std::string& name, const char* summary) {
  return *root.add_subcommand(name, summary)
              ->alias(name + "s")
              ->group(kOperatingGroup)
              ->footer("Run `surefoot " + name + " COMMAND --help` for its flags and examples.");
}

CLI::App& AddVerb(CLI::App& parent, const char* name, Command command, Help help, Invocation& in) {
  CLI::App& app = *AddCommand(parent, name, command, help, in).group("Commands");
  AddServerOrStoreFlags(app, in.server);
  return app;
}

void AddEtagFlag(CLI::App& app, Invocation& in) {
  app.add_option("--etag", in.etag, "Refuse if it has changed since it had this etag")
      ->option_text("ETAG");
}

void AddInstanceFilter(CLI::App& app, Invocation& in) {
  app.add_option("--role", in.role, "Only those of this role")->option_text("NAME");
  AddEnumList(
      app, "--status", *v1::StatusCode_descriptor(),
      [&in](int code) { in.list.statuses.push_back(static_cast<v1::StatusCode>(code)); },
      "Only those with one of these");
  AddDuration(app, "--older-than", in.list.older_than,
              "Only those that have had their status for this long, such as 1d");
  AddDuration(app, "--since", in.list.newer_than,
              "Only those that got their status within this time");
}

void DeclareRoleCommands(CLI::App& root, Invocation& in) {
  CLI::App& role = AddNoun(root, "role", "Apply, list, show and delete roles");
  CLI::App& apply = AddVerb(role, "apply", Command::kRoleApply,
                            {"Store roles, or new versions of them",
                             "surefoot role apply soldier.yaml\nsurefoot role apply domain.pddl"},
                            in);
  apply
      .add_option("FILE", in.files,
                  "Role files or PDDL domains; a problem after a domain gives its metric")
      ->required();
  apply.add_flag("--discard-state", in.discard_state,
                 "Delete the instances' values that the new version has no place for");
  apply.add_flag("--dry-run", in.dry_run,
                 "Store nothing, and say what the new version would do to the instances");
  AddEtagFlag(apply, in);

  AddVerb(role, "list", Command::kRoleList, {"List the roles", "surefoot role list"}, in);

  CLI::App& show = AddVerb(role, "show", Command::kRoleShow,
                           {"Show a role", "surefoot role show Soldier --version 1"}, in);
  show.add_option("NAME", in.name, "The role")->required();
  show.add_option("--version", in.version, "An earlier version")->option_text("N");

  CLI::App& remove =
      AddVerb(role, "delete", Command::kRoleDelete,
              {"Delete a role that has no instances", "surefoot role delete Soldier"}, in);
  remove.add_option("NAME", in.name, "The role")->required();
  AddEtagFlag(remove, in);
}

void DeclareInstanceCommands(CLI::App& root, Invocation& in) {
  CLI::App& instance =
      AddNoun(root, "instance", "Create, list, show, set, watch and retry instances");
  const auto add_named = [&](const char* name, Command command, Help help) -> CLI::App& {
    CLI::App& app = AddVerb(instance, name, command, help, in);
    app.add_option("NAME", in.name, "The instance")->required();
    return app;
  };
  CLI::App& create = add_named("create", Command::kInstanceCreate,
                               {"Create an instance of a stored role",
                                "surefoot instance create ada --role Soldier --set health=80\n"
                                "surefoot instance create p1 domain.pddl problem.pddl"});
  create.add_option("FILE", in.files,
                    "In place of --role: the PDDL domain that was applied, and a problem");
  create.add_option("--role", in.role, "The role's name")->option_text("NAME")->excludes("FILE");
  AddSituationFlags(create, in.situation);

  AddInstanceFilter(AddVerb(instance, "list", Command::kInstanceList,
                            {"List the instances, with their statuses",
                             "surefoot instance list --role Soldier\n"
                             "surefoot instance list --status stuck --older-than 1d"},
                            in),
                    in);

  add_named("show", Command::kInstanceShow,
            {"Show an instance's status, state, memory and doubts", "surefoot instance show ada"});

  CLI::App& set = add_named("set", Command::kInstanceSet,
                            {"Report values from outside, also during a run",
                             "surefoot instance set ada health=20 ammo=0\n"
                             "surefoot instance set robot 'open[lab]=true' --objects room=lab\n"
                             "surefoot instance set courier --remove-objects p1,p2"});
  set.add_option("VALUES", in.situation.values, "The values, each as NAME=VALUE");
  AddUnknownFlag(set, in.situation);
  AddObjectsFlag(set, in.situation);
  AddList(set, "--remove-objects", "A,B", in.removed_objects,
          "Remove objects, with their entries; may be repeated");
  AddEtagFlag(set, in);

  add_named("watch", Command::kInstanceWatch,
            {"Show the state, then each change until interrupted", "surefoot instance watch ada"});

  CLI::App& plan =
      add_named("plan", Command::kInstancePlan,
                {"Plan from an instance's state, changing nothing",
                 "surefoot instance plan ada\nsurefoot instance plan ada --set ammo=0"});
  AddSituationFlags(plan, in.situation);
  AddSearchFlags(plan, in.search);

  AddDuration(add_named("wait", Command::kInstanceWait,
                        {"Wait until an instance is neither ready nor running; 0 if it is done",
                         "surefoot instance wait t-42 --for 5m"}),
              "--for", in.wait_limit, "The longest to wait (default: no limit)");

  CLI::App& retry = AddVerb(instance, "retry", Command::kInstanceRetry,
                            {"Take back give-ups, pauses and suspensions; a filter means the stuck",
                             "surefoot instance retry t-42\n"
                             "surefoot instance retry --role Refund --status stuck --since 2h"},
                            in);
  retry.add_option("NAME", in.name, "The instance, in place of a filter");
  AddInstanceFilter(retry, in);

  AddEtagFlag(add_named("delete", Command::kInstanceDelete,
                        {"Delete an instance with its runs", "surefoot instance delete ada"}),
              in);
}

void DeclareRunCommands(CLI::App& root, Invocation& in) {
  CLI::App& run = AddNoun(root, "run", "List, show and cancel runs, and resolve steps in doubt");
  CLI::App& list =
      AddVerb(run, "list", Command::kRunList,
              {"List runs, newest first",
               "surefoot run list --instance ada\nsurefoot run list --failed --since 12h"},
              in);
  list.add_option("--instance", in.name, "Only those of this instance")->option_text("NAME");
  list.add_option("--role", in.role, "Only those of this role")->option_text("NAME");
  list.add_flag("--failed", in.list.failed, "Only those that failed; waiting is no failure");
  AddEnumList(
      list, "--failure", *v1::Failure_descriptor(),
      [&in](int failure) { in.list.failures.push_back(static_cast<v1::Failure>(failure)); },
      "Only those that ended with one of these");
  AddDuration(list, "--since", in.list.newer_than, "Only those that started within this time");
  AddDuration(list, "--older-than", in.list.older_than, "Only those that started longer ago");
  list.add_option("--limit", in.limit, "The most to list (default: 20)")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->option_text("N");

  AddVerb(run, "show", Command::kRunShow,
          {"Show a run as a timeline, with drift", "surefoot run show RUN"}, in)
      .add_option("RUN", in.name, "The run's id")
      ->required();

  AddVerb(run, "cancel", Command::kRunCancel,
          {"End a live run; a body that is out is then in doubt", "surefoot run cancel RUN"}, in)
      .add_option("RUN", in.name, "The run's id")
      ->required();

  CLI::App& resolve = AddVerb(run, "resolve", Command::kRunResolve,
                              {"Say what became of a step in doubt",
                               "surefoot run resolve RUN 2 executed --set ammo=50\n"
                               "surefoot run resolve RUN 2 executed --accept-prediction\n"
                               "surefoot run resolve RUN 2 not-run"},
                              in);
  resolve.add_option("RUN", in.name, "The run's id")->required();
  resolve.add_option("STEP", in.step, "The step's number")->required();
  AddChoice(resolve, "OUTCOME", in.resolution,
            {{"executed", v1::RESOLUTION_EXECUTED},
             {"failed", v1::RESOLUTION_FAILED},
             {"not-run", v1::RESOLUTION_NOT_RUN}},
            "What became of the body")
      ->required();
  AddValueFlags(resolve, in.situation);
  resolve.add_flag("--accept-prediction", in.accept_prediction,
                   "Take the predicted value of what --set leaves out");
  resolve.add_option("--message", in.message, "A note to keep with the step")->option_text("TEXT");
}

void DeclareHealth(CLI::App& root, Invocation& in) {
  AddVerb(root, "health", Command::kHealth,
          {"Exit with status 0 if the server is serving, and 1 if not",
           "surefoot health --server 127.0.0.1:50051 --timeout 2s"},
          in)
      .group(kOperatingGroup);
}

}  // namespace

std::vector<Declaration> OperatingCommands() {
  return {{"role", DeclareRoleCommands},
          {"instance", DeclareInstanceCommands},
          {"run", DeclareRunCommands},
          {"health", DeclareHealth}};
}

}  // namespace surefoot::cli
