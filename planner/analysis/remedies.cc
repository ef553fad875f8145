#include "planner/analysis/remedies.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "planner/compile/grounding/grounding.h"
#include "planner/search/solver.h"

namespace surefoot::search {
namespace {

constexpr size_t kMostRemedies = 5;
constexpr int kMostTrials = 100;
constexpr size_t kMostStrings = 8;
constexpr double kSmallStep = 0.001;
constexpr int64_t kPartsOfADouble = 100;  // It is topped up in hundredths.

class RemedyFinder {
 public:
  RemedyFinder(const Task& task, const Valuation& values, const Bounds& bounds, const World& world,
               Budget& budget)
      : task_(task),
        model_(*task.model),
        world_(world),
        budget_(budget),
        bounds_(bounds),
        unchanging_(UnchangingVariables(world.role())),
        values_(values),
        ever_(bounds.ranges),
        start_(task.Pack(values)),
        eligible_(values.size()),
        topped_up_(values.size()) {
    for (Scalar value : values) now_.push_back(Range::Of(value));
  }

  Changes Find(const Suspects& suspects) && {
    const auto is_external = [&](Var variable) {
      return world_.VariableOf(model_.variables[variable].slot).external;
    };
    TryEach(suspects, is_external);
    const bool waits = !found_.empty();
    TryEach(suspects, [&](Var variable) {
      if (is_external(variable)) return false;
      if (!IsAssigned(variable)) return true;
      return !waits && !std::ranges::binary_search(suspects.symptoms, variable);
    });
    return std::move(found_);
  }

 private:
  bool IsAssigned(Var variable) const {
    return !unchanging_[model_.variables[variable].slot.variable()];
  }

  void TryEach(const Suspects& suspects, absl::FunctionRef<bool(Var)> is_eligible) {
    for (Var variable(0); variable < std::ssize(eligible_); ++variable) {
      eligible_[variable] = is_eligible(variable);
    }
    if (std::ranges::count(eligible_, true) == 0) return;
    examined_.assign(task_.fact_count(), false);
    for (Fact fact : suspects.facts) Examine(fact);
    // Where the bounds rule the goal out, only a fact that they rule out can be to blame.
    for (Fact fact(0); fact < task_.first_disjunction; ++fact) {
      if (bounds_.may_hold[task_.goal()] || !bounds_.may_hold[fact]) Examine(fact);
    }
  }

  void Examine(Fact fact) {
    if (examined_[fact] || !MayGoOn()) return;
    examined_[fact] = true;
    if (task_.IsAxiom(fact)) return;  // The tests in its definition are facts too.
    if (task_.IsDisjunction(fact)) {
      for (const Achiever& way : task_.achievers[fact]) {
        for (Fact part : task_.preconditions[way.rule]) Examine(part);
      }
      return;
    }
    const FormulaId test = task_.conditions[fact];
    const bool holds = task_.Holds(fact, start_.data());
    for (Var variable : model_.formulas.variables(test)) {
      if (!MayGoOn()) return;
      if (eligible_[variable]) {
        std::optional<Scalar> remedy = holds ? std::nullopt : Satisfy(test, variable);
        if (!remedy) remedy = TopUp(variable);
        if (!remedy) remedy = Nudge(variable);
        Record(variable, remedy);
      }
      // What is assigned to it may be to blame, as in `live = approved`.
      for (WriteId write : model_.writes_to[variable]) {
        for (Var input : model_.formulas.variables(model_.writes[write].value)) {
          Record(input, Nudge(input));
        }
      }
    }
  }

  bool MayGoOn() {
    return found_.size() < kMostRemedies && trials_ < kMostTrials && budget_.Spend(50);
  }

  void Record(Var variable, std::optional<Scalar> remedy) {
    if (!remedy) return;
    eligible_[variable] = false;
    const ModelVariable& place = model_.variables[variable];
    found_.push_back({place.slot, model_.ToValue(place.type, *remedy)});
  }

  // For a bool or a number that only reports change: a value near the present one that works.
  std::optional<Scalar> Nudge(Var variable) {
    const Type type = model_.variables[variable].type;
    if (!model_.writes_to[variable].empty() || type == Type::kString || !eligible_[variable] ||
        !nudged_.insert(variable).second) {
      return std::nullopt;
    }
    const double now = values_[variable].known() ? values_[variable].as_number() : 0;
    for (const int change : {1, -1, 2, 10, 100}) {
      if (!MayGoOn() || !IsModerate(now) || (type == Type::kBool && change > 1)) break;
      // Most numbers that are not negative, such as prices, never can be.
      if (type != Type::kBool && now >= 0 && now + change < 0) continue;
      const Scalar value = type == Type::kBool ? Scalar::Bool(change > 0)
                                               : Number(variable, decimal::Add(now, change));
      if (Works(variable, value)) return value;
    }
    return std::nullopt;
  }

  bool Works(Var variable, Scalar value) {
    const ModelVariable& place = model_.variables[variable];
    const Value plain = model_.ToValue(place.type, value);
    if (KindOfValue(plain) != ValueKind::kOrdinary || !world_.Fit(place.slot, plain).ok())
      return false;
    Valuation changed = values_;
    changed[variable] = value;
    ++trials_;
    // That a goal would hold if it were made to is news only where no action could do it.
    if (task_.IsGoal(task_.Pack(changed).data())) {
      return !IsAssigned(variable) || world_.VariableOf(place.slot).external;
    }
    const Budget::Share share(budget_, budget_.left() / 8);
    if (!budget_.Spend(task_.relaxation_size)) return false;
    Solver solver(task_, changed, Strategy::kAuto, budget_);
    solver.Find();
    return solver.result().solved();
  }

  // A value that meets the test, at once or with the help of other steps, and works.
  std::optional<Scalar> Satisfy(FormulaId test, Var variable) {
    std::vector<Scalar> candidates;
    const Type type = model_.variables[variable].type;
    if (IsNumber(type)) {
      for (Ranges* others : {&ever_, &now_}) AddNearest(test, variable, *others, candidates);
    } else {
      const int64_t count = type == Type::kBool ? 2 : std::ssize(model_.strings);
      for (int64_t bits = 0; bits < count && candidates.size() < kMostStrings; ++bits) {
        const Scalar value = FromBits(type, bits);
        if (Possible(test, variable, Range::Of(value), ever_)) candidates.push_back(value);
      }
    }
    for (Scalar value : candidates) {
      if (Works(variable, value)) return value;
    }
    return std::nullopt;
  }

  bool Possible(FormulaId test, Var variable, Range range, Ranges& ranges) const {
    if (const int64_t work = model_.ExtraWork(test); work > 0 && !budget_.Spend(work)) return false;
    std::swap(ranges[variable], range);
    const bool possible = RangeOf(model_.formulas, test, ranges).Contains(1);
    std::swap(ranges[variable], range);
    return possible;
  }

  Scalar Number(Var variable, double value) const {
    return model_.variables[variable].type == Type::kInt ? Scalar::Int(std::llround(value))
                                                         : Scalar::Double(decimal::Denoise(value));
  }

  // Adds the nearest values, on either side of the present one, at which the test can hold.
  void AddNearest(FormulaId test, Var variable, Ranges& ranges, std::vector<Scalar>& candidates) {
    const double now = values_[variable].known() ? values_[variable].as_number() : 0;
    if (!IsModerate(now)) return;
    for (const double sign : {1.0, -1.0}) {
      const auto reaches = [&](double end) {
        return Possible(test, variable, {std::min(now, end), std::max(now, end)}, ranges);
      };
      double near = now;
      double far = reaches(now) ? now : sign * 1e12;
      if (!reaches(far)) continue;
      for (int halving = 0; halving < 100 && near != far; ++halving) {
        const double middle = (near + far) / 2;
        if (middle == near || middle == far) break;
        (reaches(middle) ? far : near) = middle;
      }
      const double whole = sign > 0 ? std::ceil(far) : std::floor(far);
      if (whole == far || model_.variables[variable].type != Type::kDouble) {
        candidates.push_back(Number(variable, whole));
        continue;
      }
      // The bound itself, and in case that is excluded, round numbers past it.
      const double bound = decimal::Denoise(far);
      for (const double value : {bound, whole, decimal::Add(bound, sign * kSmallStep)}) {
        candidates.push_back(Scalar::Double(value));
      }
    }
  }

  bool IsUsedUp(Var variable) const {
    const auto subtracts = [&](WriteId write) {
      const FormulaId value = model_.writes[write].value;
      return model_.formulas[value].op == Op::kSubtract &&
             model_.formulas.operands(value)[0] == model_.variables[variable].formula;
    };
    return model_.variables[variable].falls ||
           std::ranges::any_of(model_.writes_to[variable], subtracts);
  }

  // For something that steps use up: the least further amount that works.
  std::optional<Scalar> TopUp(Var variable) {
    const ModelVariable& place = model_.variables[variable];
    if (!IsUsedUp(variable) || !values_[variable].known() || topped_up_[variable])
      return std::nullopt;
    topped_up_[variable] = true;
    if (!IsModerate(values_[variable].as_number())) return std::nullopt;
    const int64_t parts = place.type == Type::kDouble ? kPartsOfADouble : 1;
    const auto more = [&](int64_t count) {
      const double amount = static_cast<double>(count) / static_cast<double>(parts);
      return Number(variable, decimal::Add(values_[variable].as_number(), amount));
    };
    int64_t enough = parts << 10;
    for (; !Works(variable, more(enough)); enough <<= 10) {
      if (enough == parts << 30) return std::nullopt;
    }
    for (int64_t too_little = 0; enough - too_little > 1;) {
      const int64_t middle = (enough + too_little) / 2;
      (Works(variable, more(middle)) ? enough : too_little) = middle;
    }
    return more(enough);
  }

  const Task& task_;
  const Model& model_;
  const World& world_;
  Budget& budget_;
  const Bounds& bounds_;
  const std::vector<bool> unchanging_;  // By the role's variable.
  const Valuation& values_;
  Ranges ever_;
  Ranges now_;
  const PackedState start_;
  std::vector<bool> eligible_;   // By variable: a remedy is sought for it.
  std::vector<bool> topped_up_;  // By variable.
  std::vector<bool> examined_;   // By fact.
  absl::flat_hash_set<Var> nudged_;
  int trials_ = 0;
  Changes found_;
};

}  // namespace

Changes FindRemedies(const Task& task, const Valuation& values, const Bounds& bounds,
                     const Suspects& suspects, const World& world, Budget& budget) {
  return RemedyFinder(task, values, bounds, world, budget).Find(suspects);
}

}  // namespace surefoot::search
