// The words of explanations. Each sentence speaks of its goal as "it".

#pragma once

#include <string>
#include <string_view>

#include "planner/planning/plan.h"
#include "surefoot/v1/plan.pb.h"

namespace surefoot {

// For a goal that holds at the end. `step` is the last that serves it, from 1, or 0 if none does.
std::string KeptSentence(const v1::Plan& plan, v1::Verdict verdict, bool holds_now, int step);

// `when` is the text of the goal's, or empty if there is no room for it.
std::string InactiveSentence(const std::string& when);
std::string DeferredSentence(int max_goals);
// To follow the verdict on a goal whose `when` is not true.
inline constexpr char kCommitmentSentence[] =
    " It stays active until it holds, since the instance has set out for it.";

// For any other goal, from the verdict's own fields. `left_out` counts the rival goals or unknown
// variables that the verdict had no room to list. `remark` follows the cause of an unreachable
// goal.
std::string UnkeptSentence(const v1::GoalVerdict& verdict, const GoalVerdict& planned,
                           size_t left_out, const std::string& remark);

}  // namespace surefoot
