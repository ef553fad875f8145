#include "planner/analysis/sentences.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/expressions/text.h"
#include "planner/semantics/messages.h"

namespace surefoot {
namespace {

constexpr int kMostListed = 6;
constexpr int kMostLinks = 8;

// "a", "a and b", "a, b and c".
template <typename Items, typename Format>
std::string Listed(const Items& items, const char* conjunction, Format format,
                   size_t left_out = 0) {
  std::vector<std::string> parts;
  for (int i = 0; i < std::min<int>(items.size(), kMostListed); ++i)
    parts.push_back(format(items[i]));
  left_out += items.size() - parts.size();
  if (left_out > 0) parts.push_back(absl::StrCat(left_out, " more"));
  const std::string last = std::move(parts.back());
  parts.pop_back();
  return parts.empty() ? last : absl::StrCat(absl::StrJoin(parts, ", "), conjunction, last);
}

// For a Step or a Need.
template <typename Message>
std::string CallText(const Message& call) {
  if (call.arguments().empty()) return Quoted(call.action());
  return Quoted(absl::StrCat(call.action(), "(", absl::StrJoin(call.arguments(), ", "), ")"));
}

std::string NumberText(double number) {
  const bool whole = number == std::floor(number) && std::abs(number) < 1e18;
  return ToString(whole ? Value::Int(static_cast<int64_t>(number)) : Value::Double(number));
}

std::string ChainText(const v1::Obstacle& obstacle) {
  const int length = obstacle.chain_size();
  std::string text = "It needs " + Quoted(obstacle.chain(0).condition());
  for (int link = 1; link < length; ++link) {
    const v1::Need& need = obstacle.chain(link);
    if (link >= kMostLinks - 2 && link < length - 2) {
      if (link == kMostLinks - 2) text += "; …";
    } else if (link == length - 1 && obstacle.kind() == v1::OBSTACLE_KIND_INVARIANT) {
      absl::StrAppend(&text, ", but on the way ", CallText(need), " would break the invariant ",
                      Quoted(obstacle.invariant()));
    } else {
      absl::StrAppend(&text, "; for that, ", CallText(need), " needs ", Quoted(need.condition()));
    }
  }
  return text;
}

std::string CauseText(const v1::GoalVerdict& verdict) {
  const v1::Obstacle& obstacle = verdict.obstacle();
  switch (obstacle.kind()) {
    case v1::OBSTACLE_KIND_NOT_ESTABLISHED:
      return verdict.lacks_calls() ? ", which no action that is left can bring about."
                                   : ", which no action can bring about.";
    case v1::OBSTACLE_KIND_CYCLE:
      return ", which goes round in a circle.";
    case v1::OBSTACLE_KIND_BOUND:
      return absl::StrCat(
          ", but ", Quoted(obstacle.variable()),
          obstacle.has_highest() ? " never passes " : " never falls below ",
          NumberText(obstacle.has_highest() ? obstacle.highest() : obstacle.lowest()), ".");
    case v1::OBSTACLE_KIND_INVARIANT:
      return ".";
    default:
      return ", which is true in no state that the actions can lead to.";
  }
}

// The unknown variables, less those that the goal waits for: the agent may not report those.
std::vector<std::string> ToReport(const v1::GoalVerdict& verdict) {
  std::vector<std::string> names;
  for (const std::string& name : verdict.unknown_variables()) {
    if (!absl::c_linear_search(verdict.waits_for(), name)) names.push_back(name);
  }
  return names;
}

// What may change the verdict without any change to the role.
std::string OutlookText(const v1::GoalVerdict& verdict) {
  if (verdict.lacks_calls()) return " A step that it depends on was given up, or is suspended.";
  if (verdict.waits_for().empty()) return "";
  return absl::StrCat(" It is waiting for ", Listed(verdict.waits_for(), " and ", Quoted), ".");
}

std::string UnknownSentence(const v1::GoalVerdict& verdict, const char* what, size_t left_out) {
  std::string text = absl::StrCat("Its ", what, " is unknown, so nothing is done about it");
  if (verdict.unknown_variables().empty()) {
    text += ": it overflows or divides by zero";
  } else if (const std::vector<std::string> unknown = ToReport(verdict); !unknown.empty()) {
    absl::StrAppend(&text, ": report ", Listed(unknown, " and ", Quoted, left_out));
  }
  return absl::StrCat(text, ".", OutlookText(verdict));
}

std::string UnreachableSentence(const v1::GoalVerdict& verdict, const std::string& remark) {
  std::string text = ChainText(verdict.obstacle()) + CauseText(verdict);
  if (const std::vector<std::string> unknown = ToReport(verdict); !unknown.empty()) {
    absl::StrAppend(&text, " Report ", Listed(unknown, " and ", Quoted), ", which ",
                    unknown.size() > 1 ? "are" : "is", " unknown.");
  }
  if (!remark.empty()) absl::StrAppend(&text, " ", remark);
  // A remark on a goal that lacks calls names one.
  if (remark.empty() || !verdict.lacks_calls()) text += OutlookText(verdict);
  if (verdict.remedies().empty()) return text;
  const auto remedy_text = [](const v1::Remedy& remedy) {
    const Value value = FromMessage(remedy.value()).value_or(Value());
    return Quoted(absl::StrCat(remedy.variable(), " = ", ToString(value)));
  };
  return absl::StrCat(text, " It could be reached with ",
                      Listed(verdict.remedies(), " or ", remedy_text), ".");
}

const char* LimitSentence(v1::Limit limit) {
  switch (limit) {
    case v1::LIMIT_TIME:
      return "Time ran out before the search found a plan for it, or proved that there is none.";
    case v1::LIMIT_MEMORY:
      return "Memory ran out before the search found a plan for it, or proved that there is none.";
    case v1::LIMIT_CANCELLED:
      return "The search was cancelled before it found a plan for it, or proved that there is "
             "none.";
    case v1::LIMIT_STRATEGY:
      return "Backward chaining found no plan for it, but can miss one: try another strategy.";
    default:
      return "The search found no plan for it, nor proved that there is none, within its effort.";
  }
}

}  // namespace

std::string KeptSentence(const v1::Plan& plan, v1::Verdict verdict, bool holds_now, int step) {
  const bool throughout = verdict == v1::VERDICT_ALREADY_HOLDS;
  if (step == 0) return throughout ? "It holds already." : "It holds at the end of the plan.";
  const v1::Step& last = plan.steps(step - 1);
  const std::string where = absl::StrCat("step ", step, ", ", CallText(last));
  if (throughout) {
    return absl::StrCat("It holds already, and ", where,
                        last.upkeep() ? ", tops it up." : ", helps to keep it so.");
  }
  return holds_now ? absl::StrCat("It holds now, is undone on the way, and holds again after ",
                                  where, ".")
                   : absl::StrCat("It holds after ", where, ".");
}

std::string InactiveSentence(const std::string& when) {
  return absl::StrCat("Nothing is done for it while ", when.empty() ? "its `when`" : Quoted(when),
                      " is false.");
}

std::string DeferredSentence(int max_goals) {
  return absl::StrCat("It waits its turn, as `max_goals` is ", max_goals, ".");
}

std::string UnkeptSentence(const v1::GoalVerdict& verdict, const GoalVerdict& planned,
                           size_t left_out, const std::string& remark) {
  switch (verdict.verdict()) {
    case v1::VERDICT_CONFLICT:
      return absl::StrCat(
          planned.after_critical ? "The steps for critical goals come first, and after them no plan"
                                 : "No plan",
          " makes it true together with the higher goal",
          verdict.conflicts_with_size() + left_out > 1 ? "s " : " ",
          Listed(verdict.conflicts_with(), " and ", Quoted, left_out), ".", OutlookText(verdict));
    case v1::VERDICT_UNREACHABLE:
      return UnreachableSentence(verdict, remark);
    case v1::VERDICT_UNKNOWN:
      return UnknownSentence(verdict, planned.when_is_unknown ? "`when`" : "condition", left_out);
    default:
      if (planned.yields_to_undecided) {
        return "It would use up something that a higher goal may need, which is still undecided.";
      }
      return planned.awaits_observing ? "No plan reaches it with the values that were assumed, but "
                                        "others may be observed."
                                      : LimitSentence(verdict.limit());
  }
}

}  // namespace surefoot
