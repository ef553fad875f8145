// From checked expressions back to text.

#pragma once

#include <span>
#include <string>

#include "planner/expressions/expression.h"

namespace surefoot {

// Text that checks to an equal expression. `parameters` are those in scope.
std::string ToString(const Expression& expression, const Vocabulary& vocabulary,
                     std::span<const Parameter> parameters = {});
std::string ToString(const Assignment& assignment, const Vocabulary& vocabulary,
                     std::span<const Parameter> parameters = {});

// Text for people: no name is quoted, and `arguments` stand in for the names bound so far.
// World::Describe does this for object ids.
std::string Describe(const Expression& expression, const Vocabulary& vocabulary,
                     std::span<const std::string> arguments = {});

// `health`, or `distance[room, room]`.
std::string Signature(const Variable& variable, const Vocabulary& vocabulary);
// "`open` takes 1 key, but has 2 here".
std::string WrongKeyCount(const Variable& variable, size_t given);

}  // namespace surefoot
