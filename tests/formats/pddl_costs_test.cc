#include "gmock/gmock.h"
#include "planner/semantics/evaluate.h"
#include "tests/formats/pddl_example.h"

namespace surefoot {
namespace {

using testing::HasSubstr;

TEST(PddlCostsTest, AnActionCostsWhatItAddsToTheMetric) {
  const auto cost = [](const std::string& metric, const std::string& call) {
    const State state =
        PddlEdits{.more =
                      "(:action mend :parameters (?a - town) :effect (when (at v ?a)"
                      " (increase (road-length home ?a) 3)))",
                  .metric = metric}
            .Start();
    return CostOf(CallOf(state, call), state);
  };
  const std::string drive = "drive-to v home port-1";
  EXPECT_EQ(cost("", drive), 1);
  EXPECT_EQ(cost("(:metric minimize (+ (* 2 (total-time)) (/ (total-cost) 2) 9))", drive), 5.5);
  EXPECT_EQ(cost("(:metric minimize (* (/ 1 2) (total-cost)))", drive), 3.5);
  EXPECT_EQ(cost("(:length (:serial 1))", drive), 1);
  EXPECT_EQ(cost("(:metric maximize (- 100 (total-cost)))", drive), 7);
  EXPECT_EQ(cost("(:metric minimize (road-length home home))", "mend home"), 3);
  EXPECT_EQ(cost("(:metric minimize (road-length home fuel))", "mend home"), 0);
}

TEST(PddlCostsTest, AMetricsWeightsMayReadUnchangingFunctions) {
  const auto cost = [](const std::string& sum) {
    const std::string metric = absl::StrReplaceAll(sum, {{"SEVEN", "(road-length home port-1)"}});
    const State state = PddlEdits{.metric = "(:metric minimize " + metric + ")"}.Start();
    return CostOf(CallOf(state, "drive-to v home port-1"), state);
  };
  EXPECT_EQ(cost("(* SEVEN (total-cost))"), 49);
  EXPECT_EQ(cost("(/ (* 3 (total-cost)) (* SEVEN 2))"), 1.5);
  EXPECT_EQ(cost("(* (+ (total-cost) (* 2 (total-time))) (- SEVEN 4))"), 27);
  EXPECT_EQ(cost("(+ (total-time) (* SEVEN SEVEN))"), 1);
  EXPECT_THROW(cost("(* (- 1 SEVEN) (total-cost))"), std::runtime_error);
}

TEST(PddlCostsTest, ACostIsRefusedForItsValueAndNotItsSpelling) {
  const auto paying = [](const std::string& effect) {
    return PddlEdits{"(:action pay :parameters (?v - van ?a ?b - town) :effect " + effect + ")"};
  };
  for (const char* effect :
       {"(increase (total-cost) (+ -5 (road-length ?a ?b)))", "(decrease (total-cost) (- 1 3))"}) {
    const State state = paying(effect).Start();
    EXPECT_EQ(CostOf(CallOf(state, "pay v home port-1"), state), 2) << effect;
  }
  for (const char* amount : {"(- 1 3)", "(- (fuel ?v))", "(* (road-length ?a ?b) -1)",
                             "(- 6 (road-length ?a ?b))", "(- 3 (fuel ?v))"}) {
    const PddlProblem problem = paying(absl::StrCat("(increase (total-cost) ", amount, ")")).Read();
    EXPECT_THAT(Shown(problem.diagnostics), HasSubstr("can improve the metric")) << amount;
  }
}

}  // namespace
}  // namespace surefoot
