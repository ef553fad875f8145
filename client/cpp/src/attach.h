// Stores an agent's role, and creates or finds its instance.

#pragma once

#include "client/cpp/src/session.h"
#include "surefoot/agent.h"

namespace surefoot::client {

absl::Status CheckBinding(const v1::Role& role, const Binding& binding);

// The role that `source` gives or names, once it is stored and known to fit the binding.
absl::StatusOr<v1::StoredRole> StoreRole(const Client& client, const Binding& binding,
                                         const RoleSource& source, bool update_role);

// Creates the session's instance or finds it, and loads it.
absl::Status OpenInstance(Session& session, const AttachOptions& options);

}  // namespace surefoot::client
