#pragma once

#include <string>

#include "client/cli/exit.h"
#include "client/cli/invocation.h"
#include "client/cli/terminal/table.h"

namespace surefoot::cli {

// Shows a change that the server made: its response with `--json`, and otherwise `sentence`.
Exit Confirm(const Invocation& invocation, const google::protobuf::Message& response,
             const std::string& sentence);

// Shows a list: `response` with `--json`, and otherwise `table`, or the message `if_empty`.
Exit PrintList(const Invocation& invocation, const google::protobuf::Message& response,
               const Table& table, const char* if_empty);

}  // namespace surefoot::cli
