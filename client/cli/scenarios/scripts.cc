#include "client/cli/scenarios/scripts.h"

#include "planner/semantics/evaluate.h"

namespace surefoot::cli {
namespace {

// A script for the very step comes before one for its action.
const Script* ScriptFor(const std::vector<Script>& scripts, const Call& call) {
  const Script* found = nullptr;
  for (const Script& script : scripts) {
    if (script.action != call.action) continue;
    if (script.arguments == call.arguments) return &script;
    if (!script.arguments) found = &script;
  }
  return found;
}

}  // namespace

const Body& Scripts::NextBody(const Call& call) {
  static const Body kUnscripted;
  const Script* script = ScriptFor(test_.bodies, call);
  if (script == nullptr) return kUnscripted;
  if (script->repeats) return script->bodies.front();
  const size_t position = calls_so_far_[script - test_.bodies.data()]++;
  return position < script->bodies.size() ? script->bodies[position] : kUnscripted;
}

const Changes& Scripts::Meanwhile(const Call& call) const {
  static const Changes kNothing;
  const Script* script = ScriptFor(test_.meanwhile, call);
  return script == nullptr ? kNothing : script->changes;
}

Changes EffectsOf(const Body& body, const Call& call, const State& own) {
  if (body.changes) return *body.changes;
  Changes changes;
  for (Change& change : Predict(call, own)) {
    if (!own.world().VariableOf(change.slot).external) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace surefoot::cli
