// What `check` has to say about a role that has no mistakes.

#pragma once

#include "client/cli/input/model.h"

namespace surefoot::cli {

// Warnings and notes, with their field paths.
Diagnostics FindingsOn(const Model& model);

}  // namespace surefoot::cli
