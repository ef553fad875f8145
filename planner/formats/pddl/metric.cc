#include "planner/formats/pddl/metric.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/decimal.h"
#include "planner/expressions/limits.h"

namespace surefoot::pddl {
namespace {

constexpr size_t kMaxTermsOfFunction = 400;

// What the text of a numeric term says of its value.
struct Amount {
  // Unless it is constant, only a sign, with functions and sums taken as positive.
  double value = 1;
  bool constant = false;
};

Amount AmountOf(const Form& form) {
  if (const std::optional<double> number = form.number()) return {*number, true};
  const std::string_view head = form.head();
  const bool is_sum = head == "+" || head == "-";
  if (form.rest().empty() || (!is_sum && head != "*" && head != "/")) return {};
  Amount amount = AmountOf(form.rest()[0]);
  if (head == "-" && form.rest().size() == 1) amount.value = -amount.value;
  for (const Form& operand : form.rest().subspan(1)) {
    const Amount next = AmountOf(operand);
    amount.constant = amount.constant && next.constant;
    if (is_sum) {
      if (!amount.constant) return {};
      amount.value = decimal::Add(amount.value, head == "+" ? next.value : -next.value);
    } else {
      if (head == "/" && next.value == 0) return {};
      amount.value = head == "*" ? decimal::Multiply(amount.value, next.value)
                                 : decimal::Divide(amount.value, next.value);
    }
  }
  return amount;
}

// Whether a numeric term has one value throughout any plan.
bool IsFixed(const Form& form, Symbols& symbols) {
  const std::string_view head = form.is_list() ? form.head() : form.word;
  if (head == "+" || head == "-" || head == "*" || head == "/") {
    return std::ranges::all_of(form.rest(),
                               [&](const Form& part) { return IsFixed(part, symbols); });
  }
  const Fluent* const function = symbols.Function(head);
  return form.number() || (function != nullptr && !function->changed);
}

}  // namespace

Phrase Metric::Weight::Of(const Phrase& amount) const {
  Phrase product = number == 1 ? amount : Join(Op::kMultiply, {NumberPhrase(number), amount});
  if (factors.empty()) return product;
  return {product.At(Precedence::kProduct) + factors, Precedence::kProduct};
}

Metric::Metric(const Fluent& function) : per_step_(0) { terms_[&function].emplace_back(); }

Metric::Metric(const Form& section, Symbols& symbols, Errors& errors) : per_step_(0) {
  if (!errors.HasOperands(section, 2)) return;
  const Form& direction = section.rest()[0];
  if (direction.word != "minimize" && direction.word != "maximize") {
    errors.Report(direction, "expected `minimize` or `maximize`");
  }
  Add(section.rest()[1], {direction.word == "maximize" ? -1.0 : 1.0}, symbols, errors);
  if (per_step_ < 0) errors.Unsupported(section, "metrics that reward more steps", kWithoutMetric);
}

void Metric::Add(const Form& form, const Weight& weight, Symbols& symbols, Errors& errors) {
  const std::string_view head = form.is_list() ? form.head() : form.word;
  const std::span<const Form> rest = form.rest();
  if (form.number()) return;  // The same for every plan.
  if (!std::isfinite(weight.number)) {
    errors.Report(form, "the weight of this term does not fit in a double");
  } else if (head == "+" || head == "-") {
    for (size_t i = 0; i < rest.size() && errors.Repeat(form, weight.factors.size()); ++i) {
      const bool subtracted = head == "-" && (i > 0 || rest.size() == 1);
      Add(rest[i], weight.Times(subtracted ? -1 : 1), symbols, errors);
    }
  } else if (head == "*" || head == "/") {
    AddProduct(form, weight, symbols, errors);
  } else if (head == "total-time" && symbols.Function(head) == nullptr) {
    if (weight.factors.empty()) {
      per_step_ = decimal::Add(per_step_, weight.number);
    } else {
      more_per_step_.push_back(weight.Of({"1"}));
    }
  } else if (head == "is-violated") {
    errors.Unsupported(form, "preferences");
  } else if (Reference use = Formulas(symbols, errors).Refer(form, true); use.fluent != nullptr) {
    std::vector<Term>& terms = terms_[use.fluent];
    terms.push_back({weight, std::move(use.keys)});
    if (terms.size() == kMaxTermsOfFunction + 1) {
      errors.Report(form, absl::StrCat("the metric uses ", Quoted(head), " over ",
                                       kMaxTermsOfFunction, " times"));
    }
  }
}

void Metric::AddProduct(const Form& form, Weight weight, Symbols& symbols, Errors& errors) {
  const Form* varying = nullptr;
  for (const Form& factor : form.rest()) {
    const bool divides = form.head() == "/" && &factor != form.rest().data();
    const auto [number, constant] = AmountOf(factor);
    if (constant && !(divides && number == 0)) {
      weight.number = divides ? decimal::Divide(weight.number, number)
                              : decimal::Multiply(weight.number, number);
    } else if (!constant && IsFixed(factor, symbols)) {
      absl::StrAppend(&weight.factors, divides ? " / " : " * ",
                      Formulas(symbols, errors).Number(factor).At(Precedence::kPrefix));
    } else if (divides || std::exchange(varying, &factor) != nullptr) {
      errors.Unsupported(form, "metrics that are not a weighted sum", kWithoutMetric);
      return;
    }
  }
  if (varying != nullptr) Add(*varying, weight, symbols, errors);
}

std::string Metric::CostOf(const ActionDraft& action, Errors& errors) const {
  std::vector<Phrase> parts = more_per_step_;
  if (per_step_ != 0) parts.push_back(NumberPhrase(per_step_));
  size_t bytes = 0;  // Past the limit, the role's checker refuses the text.
  for (const Effect& effect : action.effects) {
    const auto found = terms_.find(effect.target.fluent);
    if (found == terms_.end()) continue;
    const double sign = effect.is_additive() ? AmountOf(effect.form->rest()[1]).value : 1;
    for (const auto& [weight, keys] : found->second) {
      if (weight.number == 0 || bytes > kMaxExpressionBytes) continue;
      const Weight gain = weight.Times(effect.kind == Effect::Kind::kDecrease ? -1 : 1);
      if (!effect.is_additive() || gain.number * sign < 0) {
        errors.Unsupported(*effect.form, "effects that can improve the metric", kWithoutMetric);
        break;
      }
      if (!effect.binders.empty()) {
        errors.Unsupported(*effect.form, "changes to the metric under `forall`", kWithoutMetric);
        break;
      }
      std::vector<Phrase> conditions = effect.conditions;
      for (size_t i = 0; i < keys.size(); ++i) {
        conditions.push_back(Join(Op::kEqual, {{effect.target.keys[i]}, {keys[i]}}));
      }
      Phrase part = gain.Of(effect.value);
      if (!conditions.empty()) {
        part = {Join(Op::kAnd, conditions).text + " ? " + part.text + " : 0",
                Precedence::kConditional};
      }
      bytes += part.text.size();
      parts.push_back(std::move(part));
    }
  }
  const std::string cost = parts.empty() ? "0" : Join(Op::kAdd, parts).text;
  return cost == "1" ? "" : cost;
}

}  // namespace surefoot::pddl
