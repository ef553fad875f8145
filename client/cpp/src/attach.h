// Stores an agent's role, and creates or finds its instance.

#pragma once

#include <string>

#include "surefoot/agent.h"

namespace surefoot::client {

// The role that `options` gives or names, once it is stored and known to fit the binding.
absl::StatusOr<v1::Role> StoreRole(const Client& client, const Binding& binding,
                                   const AttachOptions& options);

struct OpenedInstance {
  v1::Instance instance;
  bool created = false;
};

// Creates the instance or, if one has that name and role, fetches it.
absl::StatusOr<OpenedInstance> CreateOrFetch(const Client& client,
                                             const v1::CreateInstanceRequest& create);

absl::StatusOr<v1::Instance> FetchInstance(const Client& client, const std::string& name);

}  // namespace surefoot::client
