// The memory of what is compiled. A test compares these sums with the allocator's own count.

#include "planner/base/heap_bytes.h"
#include "planner/compile/model/model.h"
#include "planner/compile/task/task.h"

namespace surefoot::search {

size_t HeapBytesOf(const Axiom& axiom) { return HeapBytes(axiom.entry, axiom.used); }

size_t HeapBytesOf(const Formulas& pool) {
  return HeapBytes(pool.nodes_, pool.operands_, pool.variables_, pool.ids_, pool.axioms_);
}

size_t HeapBytesOf(const LinearTest& test) { return HeapBytes(test.surplus.terms); }

size_t HeapBytesOf(const GroundExpression& part) { return HeapBytes(part.bound); }

size_t HeapBytesOf(const Model& model) {
  return HeapBytes(model.formulas, model.variables, model.static_slots, model.invariants_at_start,
                   model.strings, model.string_ids, model.linear_tests, model.calls,
                   model.preconditions, model.effects, model.costs, model.reads, model.assigns,
                   model.invariants, model.footprints, model.guards, model.writes, model.write_ids,
                   model.writes_to, model.writers, model.goals, model.goal_reads,
                   model.ground_invariants, model.invariant_reads, model.sparse_statics,
                   model.definitions, model.labels);
}

size_t HeapBytesOf(const Task& task) {
  return HeapBytes(task.registers, task.register_variables, task.conditions, task.linear,
                   task.literals, task.facts_of, task.calls, task.fixed_costs, task.updates,
                   task.slow_effects, task.candidates, task.owners, task.preconditions, task.masks,
                   task.derived_preconditions, task.adds, task.pushes, task.register_writes,
                   task.triggers, task.achievers, task.as_words, task.axioms.layers,
                   task.axioms.dependants);
}

}  // namespace surefoot::search
