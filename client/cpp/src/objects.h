#pragma once

#include "surefoot/agent.h"

namespace surefoot::client {

// The role's objects and the instance's, each under its type and that type's ancestors.
Objects AllObjects(const v1::Role& role, const Objects& added);

// The value that each entry of a keyed variable has until it is reported. The service leaves these
// out of the state, but a map without them would give an agent the wrong answer.
State DefaultEntries(const v1::Role& role, const Objects& objects);

void CopyObjects(const Objects& from, google::protobuf::Map<std::string, v1::Objects>& to);

}  // namespace surefoot::client
