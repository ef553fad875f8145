#include "client/cli/scenarios/case_reader.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>
#include <utility>

#include "client/cli/scenarios/name_reader.h"
#include "client/cli/terminal/words.h"
#include "planner/expressions/spelling.h"
#include "planner/semantics/goals.h"
#include "planner/semantics/messages.h"

namespace surefoot::cli {
namespace {

constexpr auto kCaseKeys = std::to_array<std::string_view>(
    {"name", "call", "state", "objects", "steps", "max_replans", "max_goals", "strategy", "bodies",
     "meanwhile", "later", "until", "expect"});
constexpr auto kBodyKeys = std::to_array<std::string_view>({"set", "fail", "takes"});
constexpr auto kUpdateKeys =
    std::to_array<std::string_view>({"after", "set", "objects", "remove_objects"});
constexpr auto kExpectKeys =
    std::to_array<std::string_view>({"steps", "rows", "success", "failure", "status", "elapsed",
                                     "state", "cost", "optimal", "goals"});

// Each in the order of its enum in the API, after the unspecified value. The rows leave out the
// statuses that no case can give.
constexpr auto kStrategyWords =
    std::to_array<std::string_view>({"auto", "optimal", "fast", "backward-chaining"});
constexpr auto kRowWords = std::to_array<std::string_view>(
    {"EXECUTED", "SKIPPED", "PRECONDITION_STALE", "ACTION_FAILED", "IN_DOUBT", "STOPPED"});
constexpr auto kFailureWords = std::to_array<std::string_view>(
    {"NO_PLAN", "PRECONDITION_STALE", "ACTION_FAILED", "GOAL_UNSATISFIED_AFTER_EXECUTION",
     "STEP_IN_DOUBT", "CANCELLED", "TIMED_OUT", "INTERRUPTED", "INVARIANT_BROKEN", "GOAL_BROKEN",
     "WAITING"});
static_assert(kFailureWords.size() == v1::Failure_MAX);
constexpr auto kStatusWords = std::to_array<std::string_view>(
    {"READY", "RUNNING", "IN_DOUBT", "WAITING", "STUCK", "DONE", "FINISHED"});
static_assert(kStatusWords.size() == v1::StatusCode_MAX);
constexpr auto kVerdictWords =
    std::to_array<std::string_view>({"ALREADY_HOLDS", "PLANNED", "CONFLICT", "UNREACHABLE",
                                     "UNKNOWN", "LIMIT_REACHED", "INACTIVE", "DEFERRED"});
static_assert(kVerdictWords.size() == v1::Verdict_MAX);

// In the order of CallKind.
constexpr auto kCallWords = std::to_array<std::string_view>({"plan", "think", "handle", "serve"});

constexpr absl::Duration kLongestTime = absl::Hours(24 * 36'500);

class CaseReader {
 public:
  CaseReader(const LoadedRole& loaded, YamlReader& reader) : loaded_(loaded), reader_(reader) {}

  Case Read(const YamlNode& node) && {
    const YamlFields fields = reader_.Fields(node, "a case", kCaseKeys);
    test_.line = node.place.line;
    if (loaded_.start) test_.situation = Split(loaded_).instance;
    if (const YamlNode* name = fields["name"]) {
      test_.name = reader_.Text(*name, "`name`").value_or("");
    } else if (node.is_map()) {
      reader_.Report(node, "this case has no `name`");
    }
    if (const YamlNode* call = fields["call"]) {
      const std::optional<int> choice = reader_.Choice(*call, "`call`", kCallWords);
      if (!choice) return {};
      test_.call = static_cast<CallKind>(*choice);
    }
    if (!ReadWorld(fields)) return {};
    ReadSetting(fields);
    ReadScripts(fields);
    if (const YamlNode* expect = fields["expect"]; expect != nullptr && !expect->is_null()) {
      ReadExpectations(reader_.Fields(*expect, "`expect`", kExpectKeys));
    }
    return std::move(test_);
  }

 private:
  NameReader Names() { return {*test_.world, reader_}; }

  // The value of a key that only some calls have a use for.
  const YamlNode* Only(const YamlFields& fields, std::string_view key,
                       std::initializer_list<CallKind> calls) {
    const YamlNode* node = fields[key];
    if (node == nullptr || std::ranges::count(calls, test_.call) > 0) return node;
    std::string allowed;
    for (const CallKind call : calls) {
      if (!allowed.empty()) allowed += call == *std::rbegin(calls) ? " and " : ", ";
      allowed += Quoted(kCallWords[static_cast<int>(call)]);
    }
    reader_.Report(*node, Quoted(key) + " is only for " + allowed,
                   "this case's `call` is " + Quoted(kCallWords[static_cast<int>(test_.call)]));
    return nullptr;
  }

  const YamlNode* OnlyForRuns(const YamlFields& fields, std::string_view key) {
    return Only(fields, key, {CallKind::kThink, CallKind::kHandle, CallKind::kServe});
  }

  template <typename Enum>
  Enum Word(const YamlNode& node, std::string_view what, std::span<const std::string_view> words) {
    return static_cast<Enum>(1 + reader_.Choice(node, what, words).value_or(0));
  }

  template <typename Enum>
  std::vector<Enum> Words(const YamlNode& node, const std::string& what,
                          std::span<const std::string_view> words) {
    std::vector<Enum> values;
    for (const YamlNode& item : reader_.Items(node, what)) {
      values.push_back(Word<Enum>(item, "each of " + what, words));
    }
    return values;
  }

  // Adds them to the case's world.
  ObjectsByType ReadObjects(const YamlNode& node) {
    ObjectsByType added;
    for (const auto& [type, names] : reader_.Entries(node, "`objects`")) {
      for (const YamlNode& name : reader_.Items(names, "a type's objects")) {
        const std::optional<std::string> text = reader_.Text(name, "an object");
        if (text) added[type.text].push_back(*text);
      }
    }
    const auto world = test_.world->WithObjects(added);
    if (!world.ok()) reader_.Report(node, std::string(world.status().message()));
    lacks_objects_ |= !world.ok();
    test_.world = world.value_or(test_.world);
    return added;
  }

  std::vector<std::string> ReadRemovals(const YamlNode& node) {
    std::vector<std::string> names;
    const ObjectTable& objects = test_.world->objects();
    for (const YamlNode& item : reader_.Items(node, "`remove_objects`")) {
      const std::optional<std::string> name = reader_.Text(item, "an object");
      if (!name) continue;
      if (objects.Find(*name) == kNoObject) {
        reader_.Report(
            item, "this case has no object " + Quoted(*name),
            DidYouMean(Speller::Brief().Closest(*name, objects.All(), objects.NameOf())));
      }
      names.push_back(*name);
    }
    return names;
  }

  bool ReadWorld(const YamlFields& fields) {
    test_.world = std::make_shared<const World>(loaded_.role);
    if (const YamlNode* objects = fields["objects"]) {
      for (const auto& [type, names] : ReadObjects(*objects)) {
        (*test_.situation.mutable_objects())[type].mutable_names()->Add(names.begin(), names.end());
      }
    }
    return !lacks_objects_;
  }

  void ReadSetting(const YamlFields& fields) {
    if (const YamlNode* state = fields["state"]) {
      WriteChanges(Names().Values(*state, "`state`"), *test_.world,
                   *test_.situation.mutable_state());
    }
    if (const YamlNode* steps = Only(fields, "steps", {CallKind::kThink, CallKind::kHandle})) {
      test_.steps = Names().Steps(*steps);
    }
    if (const YamlNode* most = Only(fields, "max_replans", {CallKind::kThink})) {
      test_.max_replans =
          reader_.Int(*most, "`max_replans`", 0, std::numeric_limits<int>::max()).value_or(0);
    }
    if (const YamlNode* most = fields["max_goals"]) {
      test_.max_goals =
          reader_.Int(*most, "`max_goals`", 0, std::numeric_limits<int>::max()).value_or(0);
    }
    if (const YamlNode* strategy =
            Only(fields, "strategy", {CallKind::kPlan, CallKind::kThink, CallKind::kHandle})) {
      YamlNode word = *strategy;
      std::ranges::replace(word.text, '_', '-');  // As the API spells it.
      test_.strategy = Word<v1::Strategy>(word, "`strategy`", kStrategyWords);
    }
    if (const YamlNode* until = Only(fields, "until", {CallKind::kServe})) {
      test_.until = Time(*until, "`until`");
    }
  }

  void ReadScripts(const YamlFields& fields) {
    if (const YamlNode* later = OnlyForRuns(fields, "later")) {
      ReadUpdates(OneOrMore(*later));
    }
    if (const YamlNode* bodies = OnlyForRuns(fields, "bodies")) {
      for (const auto& [key, given] : reader_.Entries(*bodies, "`bodies`")) {
        Script& script = test_.bodies.emplace_back(Names().ScriptKey(key).value_or(Script()));
        script.repeats = !given.is_list();
        for (const YamlNode& item : OneOrMore(given)) script.bodies.push_back(ReadBody(item));
      }
    }
    if (const YamlNode* meanwhile = OnlyForRuns(fields, "meanwhile")) {
      for (const auto& [key, values] : reader_.Entries(*meanwhile, "`meanwhile`")) {
        Script& script = test_.meanwhile.emplace_back(Names().ScriptKey(key).value_or(Script()));
        script.changes = Names().Values(values, "what changes meanwhile");
      }
    }
  }

  static std::span<const YamlNode> OneOrMore(const YamlNode& node) {
    return node.is_list() ? std::span<const YamlNode>(node.items) : std::span(&node, 1);
  }

  absl::Duration Time(const YamlNode& node, const std::string& what) {
    const absl::Duration time = reader_.Duration(node, what).value_or(absl::ZeroDuration());
    if (time < absl::ZeroDuration() || time > kLongestTime) {
      reader_.Report(node, what + " must be from zero to 100 years");
    }
    return time;
  }

  // They need not be written in the order of their times, so all their objects are read first.
  void ReadUpdates(std::span<const YamlNode> nodes) {
    std::vector<YamlFields> all;
    for (const YamlNode& node : nodes) {
      if (node.is_null()) continue;
      const YamlFields fields = reader_.Fields(node, "an update", kUpdateKeys);
      const YamlNode* const objects = fields["objects"];
      const bool does_anything =
          fields["set"] != nullptr || objects != nullptr || fields["remove_objects"] != nullptr;
      if (fields["after"] != nullptr && does_anything) {
        test_.later.push_back({.after = Time(*fields["after"], "`after`"),
                               .added = objects ? ReadObjects(*objects) : ObjectsByType()});
        all.push_back(fields);
      } else if (node.is_map()) {
        reader_.Report(node, "an update needs `after`, and `set`, `objects` or `remove_objects`",
                       "write it like `{after: 48h, set: {approved: true}}`");
      }
    }
    for (size_t i = 0; i < all.size(); ++i) {
      LaterUpdate& update = test_.later[i];
      if (const YamlNode* set = all[i]["set"]) update.changes = Names().Values(*set, "`set`");
      if (const YamlNode* removed = all[i]["remove_objects"])
        update.removed = ReadRemovals(*removed);
    }
    std::ranges::stable_sort(test_.later, {}, &LaterUpdate::after);
  }

  Body ReadBody(const YamlNode& node) {
    Body body;
    const YamlFields fields = reader_.Fields(node, "a body", kBodyKeys);
    if (const YamlNode* fail = fields["fail"]) {
      body.failure = reader_.Text(*fail, "`fail`");
      if (fail->plain && EqualsIgnoringCase(fail->text, "false")) {
        reader_.Report(*fail, "`fail` is the error's message",
                       "remove it for a body that succeeds");
      }
    }
    const YamlNode* set = fields["set"];
    if (const YamlNode* takes = fields["takes"]) {
      body.takes = Time(*takes, "`takes`");
      if (set == nullptr && fields["fail"] == nullptr) return body;
    }
    body.changes.emplace(set == nullptr ? Changes() : Names().Values(*set, "`set`"));
    for (const Change& change : *body.changes) {
      if (!test_.world->VariableOf(change.slot).external) continue;
      reader_.Report(
          *set, Quoted(test_.world->SlotName(change.slot)) + " is external, so no body can set it",
          "change it under `meanwhile` or `later`");
    }
    return body;
  }

  void ReadExpectations(const YamlFields& fields) {
    Expectations& expect = test_.expect;
    if (const YamlNode* steps = fields["steps"]) {
      expect.steps.emplace();
      for (const v1::Step& step : Names().Steps(*steps)) expect.steps->push_back(StepName(step));
    }
    if (const YamlNode* state = fields["state"]) expect.state = Names().Values(*state, "`state`");
    if (const YamlNode* rows = OnlyForRuns(fields, "rows")) {
      expect.rows = Words<v1::StepStatus>(*rows, "`rows`", kRowWords);
      std::ranges::replace(*expect.rows, static_cast<v1::StepStatus>(kRowWords.size()),
                           v1::STEP_STATUS_STOPPED);
    }
    if (const YamlNode* success = OnlyForRuns(fields, "success")) {
      expect.success = reader_.Bool(*success, "`success`");
    }
    if (const YamlNode* failure = Only(fields, "failure", {CallKind::kThink, CallKind::kServe})) {
      expect.failure = Word<v1::Failure>(*failure, "`failure`", kFailureWords);
    }
    if (const YamlNode* status = OnlyForRuns(fields, "status")) {
      expect.status = Word<v1::StatusCode>(*status, "`status`", kStatusWords);
    }
    if (const YamlNode* elapsed = OnlyForRuns(fields, "elapsed")) ReadElapsed(*elapsed);
    if (const YamlNode* cost = Only(fields, "cost", {CallKind::kPlan})) ReadCost(*cost);
    if (const YamlNode* optimal = Only(fields, "optimal", {CallKind::kPlan})) {
      expect.optimal = reader_.Bool(*optimal, "`optimal`");
    }
    if (const YamlNode* goals = Only(fields, "goals", {CallKind::kPlan})) {
      for (const YamlEntry& entry : reader_.Entries(*goals, "`goals`")) ReadVerdicts(entry);
    }
  }

  void ReadElapsed(const YamlNode& node) {
    const std::span<const YamlNode> times = OneOrMore(node);
    if (node.is_list() && times.size() != 2) {
      return reader_.Report(node, "`elapsed` is a time, or `[least, most]`");
    }
    const absl::Duration least = Time(times.front(), "`elapsed`");
    const absl::Duration most = node.is_list() ? Time(times.back(), "`elapsed`") : least;
    if (least > most) reader_.Report(node, "the least time must come first");
    test_.expect.elapsed = {least, most};
  }

  void ReadCost(const YamlNode& node) {
    const std::optional<Value> cost = reader_.ScalarValue(node, "`cost`");
    if (cost && cost->known() && IsNumber(cost->type())) {
      test_.expect.cost = cost->as_number();
    } else if (cost) {
      reader_.Report(node, "`cost` must be a number");
    }
  }

  void ReadVerdicts(const YamlEntry& entry) {
    const std::vector<Goal>& declared = loaded_.role->goals;
    const std::string& name = entry.key.text;
    if (!FindGoal(declared, name, *test_.world)) {
      const std::vector<Goal> goals = GroundGoals(declared, *test_.world);
      reader_.Report(entry.key, "the role has no goal " + Quoted(name),
                     DidYouMean(Speller::Brief().Closest(name, goals, &Goal::name)));
    }
    test_.expect.goals.emplace_back(
        name, entry.value.is_list() && !entry.value.items.empty()
                  ? Words<v1::Verdict>(entry.value, "the verdicts", kVerdictWords)
                  : std::vector{Word<v1::Verdict>(entry.value, "a verdict", kVerdictWords)});
  }

  const LoadedRole& loaded_;
  YamlReader& reader_;
  Case test_;
  bool lacks_objects_ = false;
};

}  // namespace

Case ReadCase(const YamlNode& node, const LoadedRole& loaded, YamlReader& reader) {
  return CaseReader(loaded, reader).Read(node);
}

}  // namespace surefoot::cli
