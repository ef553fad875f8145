#include "planner/compile/grounding/join_order.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace surefoot {
namespace {

class JoinOrderer {
 public:
  JoinOrderer(const Rule& rule, const ObjectTable& objects, std::vector<Relation>& relations)
      : rule_(rule), objects_(objects), relations_(relations) {
    for (const Register& held : rule.registers) bound_.push_back(held.constant != kNoObject);
    for (const Filter& filter : rule.body.filters) filters_.push_back(&filter);
  }

  JoinOrder Order(int trigger) && {
    std::vector<const Atom*> atoms;
    atoms.reserve(rule_.body.atoms.size());
    for (const Atom& atom : rule_.body.atoms) atoms.push_back(&atom);
    JoinStep start;
    if (trigger != kNoTrigger) {
      Bind(*atoms[trigger], start);
      atoms.erase(atoms.begin() + trigger);
    }
    Append(std::move(start));
    while (!atoms.empty()) {
      const auto best = std::ranges::min_element(
          atoms, {}, [&](const Atom* atom) { return ExpectedRows(*atom); });
      AppendAtom(**best);
      atoms.erase(best);
    }
    // What filters wait for comes first, so that they prune early.
    while (!filters_.empty()) Enumerate(filters_.front()->used);
    Enumerate(rule_.head.terms);
    return std::move(order_);
  }

 private:
  bool AreBound(const Registers& terms) const {
    return std::ranges::all_of(terms, [&](int term) { return bound_[term]; });
  }

  double ExpectedRows(const Atom& atom) const {
    if (AreBound(atom.terms)) return 0;
    double rows = relations_[atom.relation].size() + 1;
    for (const int term : atom.terms) {
      if (bound_[term]) rows /= std::max(1, objects_.Count(rule_.registers[term].type));
    }
    return rows;
  }

  void Bind(const Atom& atom, JoinStep& step) {
    step.atom = &atom;
    for (const int term : atom.terms) {
      step.binds.push_back(!bound_[term]);
      bound_[term] = true;
    }
  }

  void AppendAtom(const Atom& atom) {
    JoinStep step = {.kind = JoinStep::Kind::kCheck};
    if (!AreBound(atom.terms)) {
      std::vector<int> columns;
      for (int column = 0; column < std::ssize(atom.terms); ++column) {
        if (!bound_[atom.terms[column]]) continue;
        columns.push_back(column);
        step.key.push_back(atom.terms[column]);
      }
      step.kind = JoinStep::Kind::kScan;
      step.index = &relations_[atom.relation].IndexOn(columns);
    }
    Bind(atom, step);
    Append(std::move(step));
  }

  void Enumerate(const Registers& terms) {
    for (const int term : terms) {
      if (bound_[term]) continue;
      JoinStep step = {.kind = JoinStep::Kind::kEnumerate, .free = term};
      for (const Filter* filter : filters_) {
        if (!filter->equates || std::ranges::count(filter->used, term) == 0) continue;
        const int other = filter->used[filter->used[0] == term ? 1 : 0];
        if (bound_[other]) step.key = {other};
      }
      bound_[term] = true;
      Append(std::move(step));
    }
  }

  void Append(JoinStep step) {
    const auto is_ready = [&](const Filter* filter) { return AreBound(filter->used); };
    std::ranges::copy_if(filters_, std::back_inserter(step.filters), is_ready);
    std::erase_if(filters_, is_ready);
    order_.steps.push_back(std::move(step));
    if (order_.head_bound == 0 && AreBound(rule_.head.terms)) {
      order_.head_bound = order_.steps.size();
    }
  }

  const Rule& rule_;
  const ObjectTable& objects_;
  std::vector<Relation>& relations_;
  std::vector<bool> bound_;             // By register.
  std::vector<const Filter*> filters_;  // Those not yet placed.
  JoinOrder order_;
};

}  // namespace

JoinOrder OrderJoin(const Rule& rule, int trigger, const ObjectTable& objects,
                    std::vector<Relation>& relations) {
  return JoinOrderer(rule, objects, relations).Order(trigger);
}

}  // namespace surefoot
