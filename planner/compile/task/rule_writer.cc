#include "planner/compile/task/rule_writer.h"

#include <algorithm>

namespace surefoot::search {
namespace {

// The amount of a push that should come to nothing, but might not after rounding or a reset.
constexpr double kTrace = 1e-7;

bool IsEverReset(const Model& model, const LinearTest& test) {
  return std::ranges::any_of(test.surplus.terms, [&](const Term& term) {
    return std::ranges::any_of(model.writes_to[term.variable],
                               [&](WriteId write) { return !model.writes[write].increment; });
  });
}

}  // namespace

RuleWriter::RuleWriter(Task& task, const std::vector<Fact>& fact_of)
    : task_(task),
      model_(*task.model),
      fact_of_(fact_of),
      stored_updates_(model_.writes.size()),
      tally_of_(task.fact_count(), kNone) {}

void RuleWriter::Require(std::span<const FormulaId> conditions) {
  for (FormulaId condition : conditions) preconditions_.push_back(fact_of_[condition]);
}

ValueIndex* RuleWriter::IndexFor(const Write& write) {
  if (!ValueIndex::IsWorthwhile(task_, write.variable) ||
      !model_.formulas.IsConstant(write.value)) {
    return nullptr;
  }
  return &indexes_.try_emplace(write.variable, task_, write.variable).first->second;
}

std::span<const Fact> RuleWriter::FactsFor(const Write& write) {
  ValueIndex* const index = IndexFor(write);
  return index != nullptr ? index->FactsFor(write.value) : task_.facts_of[write.variable];
}

std::span<const Update> RuleWriter::ClearingOf(WriteId write) {
  const ValueIndex* const index = IndexFor(model_.writes[write]);
  return index != nullptr ? index->clearing() : std::span<const Update>();
}

std::span<const Update> RuleWriter::StoredUpdatesOf(WriteId write) {
  auto& updates = stored_updates_[write];
  if (updates) return *updates;
  updates.emplace();
  if (model_.writes[write].increment) return *updates;
  for (Fact fact : FactsFor(model_.writes[write])) {
    if (!task_.IsStored(fact)) break;
    if (updates->empty() || updates->back().word != WordOf(fact))
      updates->push_back({WordOf(fact)});
    updates->back().clear |= BitOf(fact);
    if (*model_.TruthAfter(write, task_.conditions[fact])) updates->back().set |= BitOf(fact);
    ++work_;
  }
  return *updates;
}

void RuleWriter::Perform(WriteId id) {
  for (const Update& update : StoredUpdatesOf(id)) {
    for (int bit : Members<int>(update.set)) Add(Fact(update.word * kWordBits + bit));
  }
  const Write& write = model_.writes[id];
  if (task_.registers[write.variable].word == kNone) return;
  register_writes_.push_back(id);
  for (Fact fact : FactsFor(write)) {
    work_ += 4;
    if (task_.IsStored(fact)) continue;
    if (write.increment && task_.linear[fact] != nullptr) {
      Count(write, fact);
    } else if (model_.Helps(id, task_.conditions[fact])) {
      Add(fact);
    }
  }
}

void RuleWriter::Count(const Write& write, Fact test) {
  if (tally_of_[test] == kNone) {
    tally_of_[test] = static_cast<int>(tallies_.size());
    tallies_.push_back({test});
  }
  Tally& tally = tallies_[tally_of_[test]];
  const double change = task_.linear[test]->surplus.WeightOf(write.variable) * *write.increment;
  (change > 0 ? tally.gain : tally.loss) += std::abs(change);
}

void RuleWriter::ResolveTally(const Tally& tally, OperatorId owner) {
  tally_of_[tally.test] = kNone;
  if (tally.gain == 0) return;
  const LinearTest& test = *task_.linear[tally.test];
  // Conditional effects add to and override each other, so no one amount can be relied on.
  const bool conditional =
      std::ranges::any_of(model_.effects[task_.calls[owner]], [&](const Effect& effect) {
        return effect.condition != Formulas::kTrue &&
               test.surplus.WeightOf(model_.writes[effect.write].variable) != 0;
      });
  if (conditional) return Add(tally.test);
  const double net = tally.gain - tally.loss;
  const double doubt = test.exact && tally.gain < 1e15 ? 0 : kTrace * tally.gain;
  if (net > doubt) {
    pushes_.push_back({tally.test, net});
  } else if (net > -doubt || IsEverReset(model_, test)) {
    pushes_.push_back({tally.test, std::max(doubt, kTrace)});
  }
}

void RuleWriter::Finish(OperatorId owner) {
  for (const Tally& tally : tallies_) ResolveTally(tally, owner);
  work_ += 20 + 4 * (std::ssize(preconditions_) + std::ssize(adds_));
  SortUnique(preconditions_);
  SortUnique(adds_);
  // A rule is no way to a fact that it needs.
  const auto needed = [&](Fact fact) { return std::ranges::binary_search(preconditions_, fact); };
  std::erase_if(adds_, needed);
  std::erase_if(pushes_, [&](const Push& push) { return needed(push.fact); });

  const auto derived = std::ranges::lower_bound(preconditions_, task_.first_test);
  absl::InlinedVector<Mask, 4> masks;
  for (Fact fact : std::span(preconditions_.begin(), derived)) {
    if (masks.empty() || masks.back().word != WordOf(fact)) masks.push_back({0, WordOf(fact)});
    masks.back().bits |= BitOf(fact);
  }
  task_.masks.Append(masks);
  task_.derived_preconditions.Append(std::span(derived, preconditions_.end()));
  if (preconditions_.empty()) preconditions_.push_back(task_.always());
  task_.preconditions.Append(preconditions_);
  task_.adds.Append(adds_);
  task_.pushes.Append(pushes_);
  task_.register_writes.Append(register_writes_);
  task_.owners.push_back(owner);

  preconditions_.clear();
  adds_.clear();
  pushes_.clear();
  register_writes_.clear();
  tallies_.clear();
}

void RuleWriter::Index() {
  task_.triggers = task_.preconditions.Inverted<RuleId>(task_.fact_count());
  std::vector<std::pair<int, Achiever>> achievers;
  achievers.reserve(task_.adds.item_count() + task_.pushes.item_count());
  for (RuleId rule(0); rule < task_.rule_count(); ++rule) {
    for (Fact fact : task_.adds[rule]) achievers.emplace_back(fact, Achiever{rule});
    for (const Push& push : task_.pushes[rule]) {
      achievers.emplace_back(push.fact, Achiever{rule, push.amount});
    }
  }
  task_.achievers = Lists<Achiever>::Grouped(task_.fact_count(), achievers);
  task_.relaxation_size = task_.fact_count() + 4 * (task_.first_disjunction - task_.first_test) +
                          task_.triggers.item_count() + task_.achievers.item_count();
}

}  // namespace surefoot::search
