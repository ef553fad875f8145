#include "planner/compile/grounding/fixpoint.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/compile/grounding/join_order.h"
#include "planner/expressions/limits.h"
#include "planner/semantics/evaluator.h"

namespace surefoot {
namespace {

constexpr int64_t kStepsBetweenPolls = 1 << 15;

class Fixpoint {
 public:
  Fixpoint(const std::vector<Rule>& rules, const State& state, const GroundingLimits& limits,
           std::vector<Relation>& relations)
      : rules_(rules),
        state_(state),
        objects_(state.world().objects()),
        limits_(limits),
        relations_(relations),
        first_call_relation_(std::ssize(state.world().role().vocabulary.variables)),
        progress_(rules.size()),
        listeners_(relations.size()) {}

  absl::Status Run() && {
    for (Relation& relation : relations_) {
      facts_ += relation.size();
      while (relation.published() < relation.size()) relation.PublishNext();
    }
    for (int rule = 0; rule < std::ssize(rules_) && status_.ok(); ++rule) TryToEnable(rule);
    while (!pending_.empty() && status_.ok()) {
      const int relation = pending_.front();
      pending_.pop_front();
      while (relations_[relation].published() < relations_[relation].size() && status_.ok()) {
        Publish(relation);
      }
      listeners_[relation].pending = false;
    }
    return status_;
  }

 private:
  using Tuple = absl::InlinedVector<ObjectId, 8>;

  // An atom of an enabled rule, which each new row of its relation is tried for.
  struct Trigger {
    int rule = 0;
    int atom = 0;
    JoinOrder order;
    size_t ordered_at = 0;  // How many rows there were in all.
  };

  struct Listeners {
    std::vector<Trigger> triggers;
    absl::flat_hash_map<Tuple, std::vector<int>> waiting;  // Rules, by the row that they lack.
    bool pending = false;
  };

  struct Progress {
    size_t ground_atoms = 0;       // How many are known to hold.
    std::vector<ObjectId> values;  // By register.
  };

  // A rule sleeps until all its ground atoms hold, watching the first that does not.
  void TryToEnable(int id) {
    const Rule& rule = rules_[id];
    Progress& progress = progress_[id];
    if (progress.values.empty()) {
      for (const Register& held : rule.registers) progress.values.push_back(held.constant);
    }
    Select(id);
    for (; progress.ground_atoms < rule.body.ground.size(); ++progress.ground_atoms) {
      const Atom& atom = rule.body.ground[progress.ground_atoms];
      const std::span<const ObjectId> row = TupleOf(atom);
      if (relations_[atom.relation].Find(row) != kNoRow) continue;
      listeners_[atom.relation].waiting[Tuple(row.begin(), row.end())].push_back(id);
      return;
    }
    bool has_rows = true;
    for (int atom = 0; atom < std::ssize(rule.body.atoms); ++atom) {
      const int relation = rule.body.atoms[atom].relation;
      listeners_[relation].triggers.push_back({id, atom});
      has_rows = has_rows && relations_[relation].published() > 0;
    }
    if (!has_rows) return;
    const JoinOrder order = Order(kNoTrigger);
    order_ = &order;
    Continue(0);
    order_ = nullptr;
  }

  void Publish(int id) {
    Relation& relation = relations_[id];
    Listeners& listeners = listeners_[id];
    const int row = relation.PublishNext();
    for (Trigger& trigger : listeners.triggers) {
      Select(trigger.rule);
      // An order chosen for small relations may be poor for large ones.
      if (trigger.order.steps.empty() || facts_ + calls_ > 4 * trigger.ordered_at + 256) {
        trigger.order = Order(trigger.atom);
        trigger.ordered_at = facts_ + calls_;
      }
      order_ = &trigger.order;
      if (!Spend(1)) return;
      if (Match(order_->steps[0], relation.Row(row))) Continue(0);
    }
    if (listeners.waiting.empty()) return;
    const std::span<const ObjectId> cells = relation.Row(row);
    if (const auto woken = listeners.waiting.extract(Tuple(cells.begin(), cells.end()))) {
      for (const int rule : woken.mapped()) TryToEnable(rule);
    }
  }

  void Select(int rule) {
    rule_ = &rules_[rule];
    values_ = progress_[rule].values;
  }

  JoinOrder Order(int trigger) {
    JoinOrder order = OrderJoin(*rule_, trigger, objects_, relations_);
    Spend(std::ssize(order.steps) * (std::ssize(order.steps) + std::ssize(rule_->body.filters)));
    return order;
  }

  // Goes on from a step that has just bound its registers. Returns whether it reached the head.
  bool Continue(size_t done) {
    for (const Filter* filter : order_->steps[done].filters) {
      if (!Passes(*filter)) return false;
    }
    if (done + 1 == order_->steps.size()) {
      Derive();
      return true;
    }
    return Take(done + 1);
  }

  bool Take(size_t at) {
    const JoinStep& step = order_->steps[at];
    const bool once = at >= order_->head_bound;
    if (step.kind == JoinStep::Kind::kEnumerate) {
      const ObjectTypeId type = rule_->registers[step.free].type;
      if (!step.key.empty()) {
        values_[step.free] = values_[step.key[0]];
        return objects_.Has(type, values_[step.free]) && Continue(at);
      }
      for (const ObjectId object : objects_.Of(type)) {
        if (!Spend(1)) break;
        values_[step.free] = object;
        if (Continue(at) && once) return true;
      }
      return false;
    }
    const Relation& relation = relations_[step.atom->relation];
    if (step.kind == JoinStep::Kind::kCheck) {
      const int row = relation.Find(TupleOf(*step.atom));
      return Spend(1) && row != kNoRow && row < relation.published() && Continue(at);
    }
    uint32_t hash = 0;
    for (const int term : step.key) hash = MixIn(hash, values_[term]);
    for (int row = step.index->First(hash); row != kNoRow && Spend(1);
         row = step.index->Next(row)) {
      if (Match(step, relation.Row(row)) && Continue(at) && once) return true;
    }
    return false;
  }

  bool Match(const JoinStep& step, std::span<const ObjectId> row) {
    for (size_t column = 0; column < row.size(); ++column) {
      const int term = step.atom->terms[column];
      if (!step.binds[column]) {
        if (values_[term] != row[column]) return false;
      } else if (objects_.Has(rule_->registers[term].type, row[column])) {
        values_[term] = row[column];
      } else {
        return false;
      }
    }
    return true;
  }

  bool Passes(const Filter& filter) {
    if (!Spend(filter.work)) return false;
    const Scalar value = Evaluator(state_, ValuesOf(filter.scope)).Evaluate(*filter.condition);
    return value.known() && value.is_true() == filter.value;
  }

  // Good until the next call.
  std::span<const ObjectId> ValuesOf(const Registers& terms) {
    for (size_t i = 0; i < terms.size(); ++i) tuple_[i] = values_[terms[i]];
    return {tuple_.data(), terms.size()};
  }
  std::span<const ObjectId> TupleOf(const Atom& atom) { return ValuesOf(atom.terms); }

  void Derive() {
    const int relation = rule_->head.relation;
    if (!relations_[relation].Insert(TupleOf(rule_->head))) return;
    if (!std::exchange(listeners_[relation].pending, true)) pending_.push_back(relation);
    if (relation >= first_call_relation_) {
      if (++calls_ > limits_.calls) Refuse(absl::StrCat(limits_.calls, " calls"));
    } else if (++facts_ > limits_.facts) {
      Refuse(absl::StrCat(limits_.facts, " facts"));
    }
    if (facts_ + calls_ >= next_weighing_) Weigh();
  }

  // Counts the calls as they will be listed, too.
  void Weigh() {
    const size_t rows = facts_ + calls_;
    next_weighing_ = rows + rows / 8 + relations_.size();
    size_t bytes = calls_ * sizeof(Call);
    for (const Relation& relation : relations_) bytes += relation.bytes();
    for (const Relation& relation : std::span(relations_).subspan(first_call_relation_)) {
      if (relation.arity() <= Arguments().capacity()) continue;
      bytes += relation.size() * relation.arity() * sizeof(ObjectId);
    }
    if (bytes > limits_.memory_bytes) {
      Refuse(absl::StrCat("the memory limit of ", limits_.memory_bytes >> 20, " MiB"));
    }
  }

  // Returns whether to go on.
  bool Spend(int64_t steps) {
    steps_ += steps;
    return steps_ < next_poll_ || Poll();
  }

  bool Poll() {
    if (steps_ > limits_.join_steps) Refuse(absl::StrCat(limits_.join_steps, " join steps"));
    if (status_.ok() && limits_.interrupted && limits_.interrupted()) {
      status_ = absl::CancelledError("grounding was interrupted");
    }
    next_poll_ = status_.ok() ? std::min(steps_ + kStepsBetweenPolls, limits_.join_steps + 1) : 0;
    return status_.ok();
  }

  void Refuse(const std::string& limit) {
    next_poll_ = 0;
    if (!status_.ok()) return;
    status_ = absl::ResourceExhaustedError(absl::StrCat(
        "the task is too large to ground: it passed ", limit, " at the action ",
        Quoted(state_.world().role().actions[rule_->action].name),
        "; use fewer objects or parameters, or tie the parameters together in preconditions"));
  }

  const std::vector<Rule>& rules_;
  const State& state_;
  const ObjectTable& objects_;
  const GroundingLimits& limits_;
  std::vector<Relation>& relations_;
  ptrdiff_t first_call_relation_;
  std::vector<Progress> progress_;    // By rule.
  std::vector<Listeners> listeners_;  // By relation.
  std::deque<int> pending_;           // Relations with rows to publish.

  // The join under way.
  const Rule* rule_ = nullptr;
  const JoinOrder* order_ = nullptr;
  std::span<ObjectId> values_;
  std::array<ObjectId, kMaxArity + 1> tuple_{};

  size_t calls_ = 0;
  size_t facts_ = 0;
  size_t next_weighing_ = 0;  // In facts and calls.
  int64_t steps_ = 0;
  int64_t next_poll_ = 0;
  absl::Status status_;
};

}  // namespace

absl::Status DeriveAll(const std::vector<Rule>& rules, const State& state,
                       const GroundingLimits& limits, std::vector<Relation>& relations) {
  return Fixpoint(rules, state, limits, relations).Run();
}

}  // namespace surefoot
