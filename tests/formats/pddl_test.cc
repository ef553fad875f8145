#include "planner/formats/pddl.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "planner/formats/role_yaml.h"
#include "planner/semantics/evaluate.h"
#include "tests/formats/pddl_example.h"

namespace surefoot {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string EffectOf(const std::string& effect) {
  const State state =
      PddlEdits{"(:action try :parameters (?v - van ?a ?b - town) :effect " + effect + ")"}.Start();
  return Shown(Predict(CallOf(state, "try v home home"), state), state.world());
}

TEST(PddlTest, ADomainIsARole) {
  const RoleFile file = ReadRoleFile("; A comment.\n" + PddlEdits().domain(), "d");
  ASSERT_EQ(Shown(file.diagnostics), "");
  EXPECT_THAT(WriteRoleYaml(file.definition), HasSubstr(R"(
  - name: drive-to
    parameters: {v: van, at_: town, home_: town}
    precondition: at[v, at_] and fuel[v] >= 1
)"));
  EXPECT_EQ(file.definition.actions(0).cost(), "`road-length`[at_, home_]");
  EXPECT_EQ(file.definition.actions(1).cost(), "0");
  EXPECT_FALSE(file.role->vocabulary.variable_ids.contains("total-cost"));
  EXPECT_EQ(file.places.Find("actions[1]")->line, 14);
}

TEST(PddlTest, AProblemIsAnInstanceOfThatRoleWithAGoal) {
  PddlProblem problem = PddlEdits().Read();
  const RoleFile domain = ReadPddlDomain(PddlEdits().domain(), "d");
  const auto world = OrThrow(World::Create(domain.role, problem.objects));
  EXPECT_EQ(Shown(CheckGoals(problem.definition.goals(), world->role().vocabulary, world->objects())
                      .diagnostics),
            "");
  problem.definition.clear_goals();
  EXPECT_EQ(WriteRoleYaml(problem.definition), WriteRoleYaml(domain.definition));
}

TEST(PddlTest, AStepReachesTheGoalAndIsWrittenAsAPlan) {
  State state = PddlEdits().Start();
  const Goal& goal = state.world().role().goals.at(0);
  const Call drive = CallOf(state, "drive-to v home port-1");
  const Changes changes = Predict(drive, state);
  EXPECT_EQ(
      Shown(changes, state.world()),
      "at[v, home]=false at[v, port-1]=true at[b1, port-1]=true at[b2, port-1]=true fuel[v]=2.0");
  EXPECT_FALSE(IsStale(drive, state, changes) || Holds(goal, state));
  EXPECT_EQ(WritePddlPlan({&drive, 1}, *CostOf(drive, state), state.world()),
            "(drive-to v home port-1)\n; cost = 7 (general cost)\n");
  state.Apply(changes);
  EXPECT_TRUE(Holds(goal, state));
}

TEST(PddlTest, ConditionsKeepTheirMeaning) {
  const std::vector<std::pair<std::string, bool>> cases = {
      {"(and)", true},
      {"(or)", false},
      {"(< (fuel v) (* 100000 100000 100000 100000))", true},
      {"(not (true))", true},
      {"(not (or (true) (at v home)))", false},
      {"(imply (at v fuel) (at v true_))", true},
      {"(forall (?b - box) (exists (?v - van) (in ?b ?v)))", true},
      {"(exists (?x) (at ?x home))", true},
      {"(exists (?x - (either box town)) (= ?x v))", false},
      {"(forall (?x - (either van box)) (exists (?x - town) (= ?x fuel)))", true},
      {"(exists (?b - box ?v - van) (= ?b ?v))", false},
      {"(forall (?b - box) (not (= ?b v)))", true},
      {"(and (= home home) (not (= home fuel)))", true},
      {"(= (- (fuel v) (- 3 1)) (/ (* 2 1 3) (+ 1 2)))", true},
      {"(< (- (fuel v)) -3.5)", true},
      {"(= (+" + Repeated(" (fuel v)", 1000) + ") 4000)", true},
      {"(not (> (road-length home home) 0))", false},
  };
  for (const auto& [goal, holds] : cases) {
    const State state = PddlEdits{.goal = goal}.Start();
    EXPECT_EQ(Holds(state.world().role().goals[0], state), holds) << goal;
  }
}

TEST(PddlTest, AnEitherParameterTakesOnlyItsTypes) {
  const State state = PddlEdits().Start();
  EXPECT_FALSE(IsStale(CallOf(state, "look b1"), state, {}));
  EXPECT_TRUE(IsStale(CallOf(state, "look v"), state, {}));
}

TEST(PddlTest, TypesAndObjectsMayBelongToSeveralTypes) {
  constexpr char kDomain[] = R"((define (domain zoo)
(:types pet wild - animal dog - pet wolf - wild husky - dog husky - wolf wolf - hunter stone)
(:predicates (fed ?x - wild))
(:action pet :parameters (?x - pet)) (:action hunter :parameters (?x - hunter))
(:action wild :parameters (?x - wild) :effect (fed ?x)) (:action stone :parameters (?x - stone))))";
  constexpr char kProblem[] = R"((define (problem p)
(:objects d - dog w - wolf h - husky rock - stone rock - pet d - animal odd - (either stone hunter))
(:init (fed h) (fed w)) (:goal (forall (?x - wolf) (fed ?x)))))";
  const PddlProblem problem = ReadPddlProblem(kProblem, "p", kDomain, "d");
  ASSERT_EQ(Shown(problem.diagnostics), "");
  const State state = problem.state.value_or(PddlEdits().Start());
  const auto members = [&](const std::string& type) {
    std::string found;
    for (const std::string name : {"d", "w", "h", "rock", "odd"}) {
      const absl::StatusOr<Call> call = state.world().FindCall(type, {&name, 1});
      if (call.ok() && !IsStale(*call, state, {})) found += name + " ";
    }
    return found;
  };
  EXPECT_EQ(members("pet"), "d h rock ");
  EXPECT_EQ(members("wild"), "w h ");
  EXPECT_EQ(members("hunter"), "w h odd ");
  EXPECT_EQ(members("stone"), "rock odd ");
  EXPECT_TRUE(Holds(state.world().role().goals[0], state));
}

TEST(PddlTest, AGoalOnAnUndefinedFunctionIsFalseUntilItIsAssigned) {
  for (const char* goal : {"(> (road-length home home) 1)", "(not (< (road-length home home) 1))",
                           "(and (at v home) (or (true) (= (road-length home home) 5)))"}) {
    State state =
        PddlEdits{"(:action set :effect (assign (road-length home home) 5))", goal}.Start();
    const Expression& condition = state.world().role().goals[0].condition;
    EXPECT_EQ(Evaluate(condition, state), Value::Bool(false)) << goal;
    state.Apply(Predict(CallOf(state, "set"), state));
    EXPECT_EQ(Evaluate(condition, state), Value::Bool(true)) << goal;
  }
}

TEST(PddlTest, AddWinsOverDeleteAndIncreasesAddUp) {
  EXPECT_EQ(EffectOf("(and (seen ?a) (not (seen ?a)))"), "seen[home]=true");
  EXPECT_EQ(EffectOf("(and (not (seen ?a)) (seen ?b))"), "seen[home]=true");
  EXPECT_EQ(EffectOf("(and (decrease (fuel ?v) (- 3 1)) (increase (fuel ?v) (+ 1 9)))"),
            "fuel[v]=12.0");
  EXPECT_EQ(EffectOf("(scale-down (fuel ?v) (* 2 4))"), "fuel[v]=0.5");
  EXPECT_EQ(EffectOf("(when (exists (?x - box) (in ?x ?v)) (forall (?x - box) (seen ?x)))"),
            "seen[b1]=true seen[b2]=true");
}

TEST(PddlTest, WarnsOfWhatAProblemSaysToNoEffect) {
  const PddlEdits clean;
  EXPECT_EQ(Shown(clean.Read().warnings), "");
  const std::string text = absl::StrReplaceAll(
      clean.problem(),
      {{"(:init", "(:init (= (sean b1) 0) (= (sean b2) 0)"}, {":domain vans", ":domain cars"}});
  const PddlProblem problem = ReadPddlProblem(text, "p", clean.domain(), "d");
  EXPECT_TRUE(problem.state);
  ASSERT_EQ(problem.warnings.size(), 2);
  EXPECT_THAT(ToString(problem.warnings[0]), StartsWith("p:1:33: this problem is for the domain"));
  EXPECT_THAT(ToString(problem.warnings[1]),
              StartsWith("p:3:12: the domain has no function `sean`"));
  EXPECT_EQ(problem.warnings[1].severity(), v1::SEVERITY_WARNING);
}

TEST(PddlTest, FilesAsPeopleSaveThemGiveTheSameRole) {
  const std::string clean = PddlEdits().domain();
  for (const std::string& text :
       {absl::AsciiStrToUpper(clean), absl::StrReplaceAll(clean, {{" ", "\u00A0"}}),
        "\xEF\xBB\xBF" + clean, "; Andr\xE9 (\n" + clean,
        absl::StrReplaceAll(clean, {{"\n", " ; )\r\n"}}),
        absl::StrReplaceAll(clean, {{"\n", ";\r"}}),
        absl::StrReplaceAll(clean, {{" ?", "?"}, {"- town", "-town"}, {" (", "\t("}})}) {
    const RoleFile file = ReadRoleFile(text, "");
    EXPECT_EQ(Shown(file.diagnostics), "");
    EXPECT_EQ(WriteRoleYaml(file.definition), WriteRoleYaml(ReadRoleFile(clean, "").definition));
  }
}

TEST(PddlTest, OnlyItsRulesGiveADerivedPredicateAValue) {
  const PddlProblem problem = PddlEdits{"(:derived (in ?b - box ?v - van) (and))"}.Read();
  EXPECT_THAT(Shown(problem.diagnostics), testing::StartsWith("p:3:21: `in` is derived"));
}

TEST(PddlTest, RefusesByNameAndPlace) {
  const std::vector<std::pair<PddlEdits, std::string>> cases = {
      {{"(:durative-action a)"}, "d:14:2: durative actions (`:durative-action`) are not supported"},
      {{"(:derived (true) (not (true)))"}, "d:14:12: `true_` depends on its own negation"},
      {{"(:derived (true))"}, "d:14:2: expected `(:derived (name ?x - type) condition)`"},
      {{"(:derived (seen ?t - town) (and))"},
       "d:13:61: `seen` is derived, so no effect may change it"},
      {{"(:action a :effect (oneof (true) (and)))"}, "d:14:21: effects with several outcomes"},
      {{"(:action a :precondtion (true))"},
       "d:14:12: `:precondtion` is not supported in an action; did"},
      {{"(:action a :effect (true) (true))"}, "d:14:28: expected `:parameters`"},
      {{"(:action a :effect (seen ?x))"}, "d:14:26: unknown variable `?x`"},
      {{"(:action a :parameters (?x - twon) :effect (at v ?x))"},
       "d:14:30: unknown type `twon`; did"},
      {{"(:action a :parameters (?x \u2013 town))"}, "d:14:28: this dash is not a `-`"},
      {{"(:action look)"}, "d:14:10: there are two actions named `look`"},
      {{"(:action a"}, "d:1:1: this `(` is never closed"},
      {{")"}, "d:14:2: this `)` closes nothing"},
      {{Repeated("(", 100'000)}, "d:14:200: lists are nested over 200 deep"},
      {{.goal = "(sean b1)"}, "p:5:9: unknown predicate `sean`; did you mean `seen`?"},
      {{.goal = "(seen b3)"}, "p:5:14: unknown object `b3`"},
      {{.goal = "(at v)"}, "p:5:9: `at` takes 2 arguments, but has 1 here"},
      {{.goal = "(in v v)"}, "p:5:12: `v` is of type `van`, but `in` takes `box` here"},
      {{.goal = "(fuel v)"}, "p:5:9: `fuel` is a function, not a predicate"},
      {{.goal = "(preference p (true))"}, "p:5:9: preferences (`preference`) are not supported"},
      {{.metric = "(:constraints (always (true)))"}, "p:6:2: trajectory constraints"},
      {{.metric = "(:metric maximize (total-cost))"},
       "d:11:4: effects that can improve the metric"},
      {{.metric = "(:metric minimize (* (fuel v) (fuel v)))"}, "p:6:20: metrics that are not a"},
      {{.metric = "(:init)"}, "p:6:2: `:init` is given twice"},
  };
  for (const auto& [edits, mistake] : cases) {
    const PddlProblem problem = edits.Read();
    EXPECT_FALSE(problem.state);
    EXPECT_EQ(problem.diagnostics.size(), 1) << Shown(problem.diagnostics);
    EXPECT_THAT(Shown(problem.diagnostics), StartsWith(mistake));
  }
}

TEST(PddlTest, RefusesEffectsThatMultiplyTheirCondition) {
  const std::string many = "(and" + Repeated(" (true)", 5000) + ")";
  const PddlEdits edits = {"(:action a :effect (when " + many + many + "))"};
  EXPECT_THAT(Shown(edits.Read().diagnostics), HasSubstr("this comes to over 16 MiB"));
}

TEST(PddlTest, RefusesABadInitialStateAndSwappedFiles) {
  const PddlEdits clean;
  const auto with = [&](const std::string& item) {
    const std::string text = absl::StrReplaceAll(clean.problem(), {{"(:init", "(:init " + item}});
    return Shown(ReadPddlProblem(text, "p", clean.domain(), "d").diagnostics);
  };
  EXPECT_THAT(with("(at 10 (true))"), StartsWith("p:3:9: timed initial literals"));
  EXPECT_EQ(with("(= (fuel-used) 0) (= (total-time) 0)"), "");
  EXPECT_THAT(with("(= (feul v) 5)"), HasSubstr("unknown function `feul`; did you mean `fuel`?"));
  EXPECT_THAT(with("(= (seen b1) 5)"), HasSubstr("`seen` is a predicate"));
  EXPECT_THAT(with("(= (road-length home fuel) -1)"),
              HasSubstr("`drive-to(v, home, fuel)` costs -1"));
  EXPECT_THAT(with("(= (fuel v) 5)"), HasSubstr("`fuel[v]` is given two different values"));
  EXPECT_THAT(Shown(ReadPddlProblem(clean.domain(), "d", clean.problem(), "p").diagnostics),
              HasSubstr("give the domain first"));
}

}  // namespace
}  // namespace surefoot
