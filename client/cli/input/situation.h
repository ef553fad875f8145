// From what was typed on the command line to the API's messages.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/cli/invocation.h"
#include "surefoot/v1/instance_service.pb.h"

namespace surefoot::cli {

// Values, objects and goals: what an instance adds to its role.
using Situation = v1::CreateInstanceRequest;

// The API cannot carry any other text.
absl::Status RequireUtf8(const std::string& text);

// Whether the variable is a string.
bool HoldsText(const v1::Role& role, absl::string_view flat_name);

// `text` as a value for the variable of that flat name. The variable's type decides, so `007`
// stays text for a string. What does not fit is passed on, for the planner's check to refuse.
v1::Value ParseValue(const v1::Role& role, absl::string_view name, absl::string_view text);

// Adds the flags' values and objects to those of `situation`. Their goals take the place of its
// own.
absl::Status ApplySituation(const SituationFlags& flags, const v1::Role& role,
                            Situation& situation);

// The options for planning toward the goals of `situation`, if it has any.
v1::PlanOptions PlanOptionsFor(const SearchFlags& flags, const Situation& situation);

}  // namespace surefoot::cli
