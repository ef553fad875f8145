// How values go to shell commands, and come back from them.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/think/shell.h"
#include "planner/semantics/messages.h"

namespace surefoot::cli {

// Sets the variable `prefix` + `name`, with `-` as `_`, if a shell can hold that name and text.
// With no text, unsets it.
void Export(const std::string& prefix, const std::string& name, const std::string* text,
            Variables& environment);

// Exports each value as bare text, and unsets those that are unknown. Past a limit on their total
// size, it unsets the longest, with a warning.
void ExportValues(const std::string& prefix, const StateMap& values, Variables& environment);

// One JSON object of bare values, in which unknown is null.
std::string StateJson(const StateMap& state);

// Reads `name=value` lines. Blank lines are passed over; a name alone makes its variable unknown.
StateMap ParseReport(const v1::Role& role, absl::string_view text);

// Reads what a sensor printed: the value or, for a keyed variable, a report of its entries.
absl::StatusOr<StateMap> ParseReading(const v1::Role& role, const std::string& variable,
                                      absl::string_view printed);

}  // namespace surefoot::cli
