// Arithmetic on a state that is an array of doubles. A bool is 0 or 1, a string is its number in
// the model, and an unknown value is NaN.
//
// Arithmetic is binary, which is quickest, except on quantities that are marked as *decimal*.

#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "planner/base/id.h"
#include "planner/base/lists.h"
#include "planner/expressions/scalar.h"

namespace surefoot::search {

// A variable, whose id is its place in the state, or something computed from variables.
using Quantity = Id<struct QuantityTag>;

inline double ToDouble(Scalar value) { return value.known() ? value.as_number() : std::nan(""); }

// Whether binary arithmetic adds up such numbers exactly, as it does halves and quarters.
inline bool IsBinary(double number) { return decimal::IsWhole(number * 1024); }

struct Addend {
  bool operator==(const Addend&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Addend& addend) {
    return Hash::combine(std::move(hash), addend.quantity, addend.weight);
  }

  Quantity quantity;
  double weight = 1;
};
using Addends = absl::InlinedVector<Addend, 2>;

// The constant plus the addends, which name each quantity once.
struct Affine {
  static Affine Of(Quantity quantity) { return {0, {{quantity}}}; }
  bool IsConstant() const { return addends.empty(); }
  void Add(const Affine& other, double factor);

  double constant = 0;
  Addends addends;
};

// That a quantity lies in a closed range.
struct Condition {
  bool Admits(double value) const { return value >= low && value <= high; }
  // Requires a value that it does not admit.
  double GapFrom(double value) const { return std::max(low - value, value - high); }

  Quantity quantity;
  double low = 1;
  double high = 1;
};
using Conjunction = absl::InlinedVector<Condition, 3>;

class Quantities {
 public:
  explicit Quantities(int variables);

  // Call it before anything is made from the variable.
  void MarkDecimal(Quantity variable) { is_decimal_[variable] = true; }
  // Whether it may have values that are not binary.
  bool IsDecimal(Quantity quantity) const { return is_decimal_[quantity]; }

  // Applies an operator of the language, and folds what is constant.
  Affine Make(Op op, std::span<const Affine> operands);
  // Equal sums get equal ids.
  Quantity Intern(const Affine& sum);
  // A quantity that is 1 where some alternative holds, and 0 elsewhere.
  Quantity AddDisjunction(std::vector<Conjunction> alternatives);

  int size() const { return variables_ + static_cast<int>(nodes_.size()); }
  bool IsVariable(Quantity quantity) const { return quantity < variables_; }
  // Empty unless the quantity is a disjunction.
  std::span<const Conjunction> Alternatives(Quantity quantity) const {
    if (IsVariable(quantity)) return {};
    return NodeOf(quantity).alternatives;
  }
  bool IsDisjunction(Quantity quantity) const { return !Alternatives(quantity).empty(); }
  // The variables that it depends on, and roughly how much it rises when each rises by 1. A
  // variable that may move it either way is listed with both signs.
  std::span<const Addend> Slopes(Quantity quantity) const { return slopes_[quantity]; }
  // The work of evaluating it.
  int64_t Work(Quantity quantity) const { return IsVariable(quantity) ? 1 : NodeOf(quantity).work; }

  double Value(Quantity quantity, const double* state) const {
    return IsVariable(quantity) ? state[quantity] : Compute(NodeOf(quantity), state);
  }
  bool Holds(const Condition& condition, const double* state) const {
    return condition.Admits(Value(condition.quantity, state));
  }
  bool AllHold(std::span<const Condition> conditions, const double* state) const {
    return std::ranges::all_of(conditions, [&](const Condition& one) { return Holds(one, state); });
  }

 private:
  struct Node {
    Op op = Op::kAdd;
    bool has_decimal_inputs = false;
    double constant = 0;  // Only a sum has this, and weights other than 1.
    Addends operands;
    std::vector<Conjunction> alternatives;  // For kOr.
    int64_t work = 0;
  };

  const Node& NodeOf(Quantity quantity) const { return nodes_[quantity - variables_]; }
  double Compute(const Node& node, const double* state) const;
  double DecimalSum(const Node& node, const double* state) const;
  Quantity InternNode(Node node);
  Quantity AddNode(Node node);

  int variables_;
  std::vector<Node> nodes_;
  std::vector<bool> is_decimal_;
  Lists<Addend> slopes_;
  absl::flat_hash_map<std::tuple<Op, double, Addends>, Quantity> ids_;
};

}  // namespace surefoot::search
