// Puts right what a run that ended abruptly left behind.

#pragma once

#include <optional>
#include <string>

#include "client/cpp/src/mirror.h"
#include "client/cpp/src/timing.h"
#include "surefoot/client.h"

namespace surefoot::client {

// An object that is bound to an instance.
struct Bound {
  Bound(Client client, std::shared_ptr<const v1::Role> role, Binding binding)
      : client(std::move(client)),
        role(std::move(role)),
        binding(std::move(binding)),
        mirror(*this->role, this->binding) {}

  const Client client;
  const std::shared_ptr<const v1::Role> role;
  const Binding binding;
  Mirror mirror;
  std::string instance;
  Signal woken;  // By Agent::Wake, until the news has been reported during a body.
};

// What an agent knows of one of its runs.
struct Attempt {
  v1::RecoverRunRequest Request(const std::string& instance) const;

  std::string id;
  // Empty until the service has accepted the run, and in a replay.
  std::string run_id;
  // The last step whose body was begun. Any later one certainly never ran.
  int last_body = 0;
  // That body's, until the service has acknowledged it. Its report is the mirror's open one.
  std::optional<v1::ActionResult> result;
  // The result's report was refused, so the fields are to be read again.
  bool needs_report = false;
};

// Tells the service what became of the run, and gives the instance to load. Safe to repeat after an
// error.
absl::StatusOr<v1::Instance> Recover(Bound& bound, Attempt& attempt);

// Puts a doubt to the binding's hook, and sends its answer with the fields that it changed.
absl::Status Resolve(Bound& bound, const v1::Doubt& doubt);

}  // namespace surefoot::client
