#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "surefoot/context.h"
#include "surefoot/v1/run_service.pb.h"
#include "surefoot/value.h"

namespace surefoot::client {

// Where an agent keeps a variable, or all the entries of a keyed one. Names are flat.
class Field {
 public:
  virtual ~Field() = default;

  // Adds what the agent has changed since the previous call; the first call adds everything.
  virtual void TakeChanges(State& changes) = 0;
  // Writes a value from the service, which is no change of the agent's. False if it does not fit.
  virtual bool Set(const std::string& name, const v1::Value& value) = 0;
  // Only for a field that keeps its value while the variable is unknown: adds all that it holds. A
  // body that observes the variable may find that very value, which is then no change.
  virtual void AddAll(State& /*values*/) const {}
  // These objects have been removed, and their entries Set to unknown. Frees whatever is left.
  virtual void Forget(const std::set<std::string>& /*objects*/) {}
};

// A field that keeps any number of variables in `state`, which must outlive it.
std::shared_ptr<Field> FieldsIn(State& state);

// An error or an exception is a failed step; see also Failed and OutcomeUnknown.
using Body = std::function<absl::Status(Context&)>;

// Adds a variable's value, or its entries, to a report. What it leaves out is unknown, and so is
// everything after an error, an exception or a value of the wrong type.
using Sensor = std::function<absl::Status(State& report)>;

// Asked about a doubt that blocks a run and that this agent cannot settle itself, such as a
// predecessor's. RESOLUTION_UNSPECIFIED leaves it open. The fields that it changes are reported;
// with RESOLUTION_EXECUTED, what else the step assigns takes its predicted value.
using DoubtHook = std::function<v1::Resolution(const v1::Doubt&)>;

// Ties a role's names to an agent's code. <surefoot/bind.h> makes one for a struct. With names
// that are known only at run time, fill one in:
//
//   State state;
//   Binding binding{.other_fields = FieldsIn(state), .other_actions = [&](Context& step) {
//     for (const auto& [name, value] : step.predicted()) state[name] = value;
//     return absl::OkStatus();
//   }};
struct Binding {
  struct Action {
    Body body;
    std::optional<int> parameters;  // If set, checked against the role.
  };

  std::map<std::string, std::shared_ptr<Field>, std::less<>> fields;
  std::map<std::string, Sensor, std::less<>> sensors;
  std::map<std::string, Action, std::less<>> actions;
  // Optional, for the names that are not above. Every action needs a body; a variable needs no
  // field.
  std::shared_ptr<Field> other_fields;
  Body other_actions;
  DoubtHook on_doubt;
  // Kept for as long as the binding is: whatever its fields and bodies refer to.
  std::shared_ptr<void> owned;
};

}  // namespace surefoot::client
