surefoot_library(surefoot_compile
  SOURCES
    compiled_role.cc compiler.cc sizes.cc upkeep.cc
    determinize/candidates.cc determinize/plain_role.cc
    flat/flat_task.cc flat/flatten.cc flat/folder.cc flat/movers.cc flat/quantities.cc
    grounding/fixpoint.cc grounding/grounding.cc grounding/join_order.cc grounding/relation.cc
    grounding/rules.cc
    model/build_model.cc model/calls.cc model/formula.cc model/formula_axioms.cc
    model/grounding_reuse.cc model/guards.cc model/instantiator.cc model/instantiator_derived.cc
    model/instantiator_sums.cc
    model/linear.cc model/model.cc model/normal_form.cc model/postcondition.cc model/role_index.cc
    task/axioms.cc task/compile_task.cc task/layout.cc task/relevance.cc task/rule_writer.cc
    task/task.cc task/value_index.cc task/word_task.cc
  PUBLIC surefoot_semantics)
