#include "planner/formats/pddl/actions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_cat.h"

namespace surefoot::pddl {
namespace {

class ActionReader {
 public:
  ActionReader(Symbols& symbols, Errors& errors)
      : symbols_(symbols), errors_(errors), formulas_(symbols, errors) {}

  ActionDraft Read(const Form& form) && {
    draft_.form = &form;
    if (form.rest().empty() || form.rest()[0].is_list() || form.rest()[0].word.starts_with(':')) {
      errors_.Report(form, "an action needs a name");
      return std::move(draft_);
    }
    draft_.form = &form.rest()[0];
    draft_.message.set_name(std::string(draft_.form->word));
    const auto [parameters, precondition, effect] = Parts(form.rest().subspan(1));

    std::vector<Phrase> conditions;
    if (parameters != nullptr) formulas_.Bind(*parameters, conditions);
    for (const Formulas::Bound& bound : formulas_.scope()) {
      v1::Parameter& parameter = *draft_.message.add_parameters();
      parameter.set_name(bound.name);
      parameter.set_type(symbols_.types()[bound.type].name);
    }
    if (precondition != nullptr) conditions.push_back(formulas_.Condition(*precondition));
    std::string text = Join(Op::kAnd, conditions).text;
    if (text != "true") draft_.message.set_precondition(std::move(text));
    if (effect != nullptr) ReadEffect(*effect);
    return std::move(draft_);
  }

 private:
  // The parameters, the precondition and the effect; null where absent.
  std::array<const Form*, 3> Parts(std::span<const Form> items) {
    constexpr std::array<std::string_view, 3> kKeys = {":parameters", ":precondition", ":effect"};
    std::array<const Form*, 3> parts = {};
    for (size_t i = 0; i < items.size(); i += 2) {
      const Form& key = items[i];
      if (key.is_list()) {
        errors_.Report(key,
                       "expected `:parameters`, `:precondition` or `:effect`, but found a list",
                       "join several with `(and …)`, or look for a missing `)` above");
        break;
      }
      const size_t part = std::ranges::find(kKeys, key.word) - kKeys.begin();
      if (part == kKeys.size()) {
        errors_.Report(key, Quoted(key.word) + " is not supported in an action",
                       DidYouMean(errors_.speller().Closest(key.word, kKeys)));
      } else if (i + 1 == items.size()) {
        errors_.Report(key, "nothing follows " + Quoted(key.word));
      } else if (std::exchange(parts[part], &items[i + 1]) != nullptr) {
        errors_.Report(key, Quoted(key.word) + " is given twice");
      }
    }
    return parts;
  }

  void ReadEffect(const Form& form) {
    const std::string_view head = form.head();
    const std::span<const Form> rest = form.rest();
    const bool has_list = std::ranges::any_of(rest, &Form::is_list);
    const bool on_number =
        has_list || (!rest.empty() && symbols_.Function(rest[0].word) != nullptr &&
                     !symbols_.IsObject(rest[0].word));
    if (head == "and" || (form.is_list() && form.items.empty())) {
      for (const Form& effect : rest) ReadEffect(effect);
    } else if (head == "not") {
      if (errors_.HasOperands(form, 1))
        Add(form, Effect::Kind::kDelete, formulas_.Refer(rest[0], false));
    } else if (has_list && (head == "forall" || head == "when")) {
      if (errors_.HasOperands(form, 2)) ReadNested(form);
    } else if (on_number && (head == "assign" || head == "increase" || head == "decrease" ||
                             head == "scale-up" || head == "scale-down")) {
      if (errors_.HasOperands(form, 2)) ReadNumeric(form);
    } else if (has_list && (head == "oneof" || head == "probabilistic" || head == "or")) {
      errors_.Unsupported(form, "effects with several outcomes");
    } else {
      Add(form, Effect::Kind::kAdd, formulas_.Refer(form, false));
    }
  }

  void ReadNested(const Form& form) {
    const size_t outer_conditions = conditions_.size();
    const size_t outer_scope = formulas_.scope().size();
    if (form.head() == "forall") {
      formulas_.Bind(form.rest()[0], conditions_);
    } else {
      conditions_.push_back(formulas_.Condition(form.rest()[0]));
    }
    ReadEffect(form.rest()[1]);
    conditions_.resize(outer_conditions);
    formulas_.Unbind(outer_scope);
  }

  void ReadNumeric(const Form& form) {
    Reference target = formulas_.Refer(form.rest()[0], true);
    Phrase value = formulas_.Number(form.rest()[1]);
    const std::string_view head = form.head();
    if (head.starts_with("scale")) {
      value = Join(head == "scale-up" ? Op::kMultiply : Op::kDivide, {{target.text}, value});
    }
    const Effect::Kind kind = head == "increase"   ? Effect::Kind::kIncrease
                              : head == "decrease" ? Effect::Kind::kDecrease
                                                   : Effect::Kind::kAssign;
    Add(form, kind, std::move(target), std::move(value));
  }

  void Add(const Form& form, Effect::Kind kind, Reference target, Phrase value = {}) {
    size_t bytes = 0;
    for (const Phrase& condition : conditions_) bytes += condition.text.size() + sizeof(Phrase);
    if (target.fluent == nullptr || !errors_.Repeat(form, bytes)) return;
    if (target.fluent->derived) {
      return errors_.Report(form,
                            Quoted(target.fluent->name) + " is derived, so no effect may change it",
                            "change what its rules read");
    }
    target.fluent->changed = true;
    std::string binders = formulas_.Binders(draft_.message.parameters_size());
    errors_.Repeat(form, binders.size());
    draft_.effects.push_back(
        {&form, kind, std::move(target), std::move(value), std::move(binders), conditions_});
  }

  Symbols& symbols_;
  Errors& errors_;
  Formulas formulas_;
  ActionDraft draft_;
  std::vector<Phrase> conditions_;  // Around the effect being read.
};

// A role refuses two plain assignments to one place, so this folds `next` into `first` where PDDL
// gives the pair a meaning. Returns whether it did.
bool Absorb(Effect& first, const Effect& next) {
  if (first.is_additive() && next.is_additive()) {
    absl::StrAppend(&first.value.text, first.kind == next.kind ? " + " : " - ",
                    next.value.At(Precedence::kProduct));
    first.value.precedence = Precedence::kSum;
    return true;
  }
  if (first.target.fluent->numeric) return false;
  if (next.kind == Effect::Kind::kAdd) first.kind = Effect::Kind::kAdd;
  return true;
}

}  // namespace

ActionDraft ReadAction(const Form& form, Symbols& symbols, Errors& errors) {
  return ActionReader(symbols, errors).Read(form);
}

std::string Postcondition(std::vector<Effect> effects) {
  std::vector<const Effect*> kept;
  NameMap<Effect*> plain;  // By target.
  for (Effect& effect : effects) {
    if (effect.binders.empty() && effect.conditions.empty()) {
      const auto [first, is_new] = plain.try_emplace(effect.target.text, &effect);
      if (!is_new && Absorb(*first->second, effect)) continue;
    }
    kept.push_back(&effect);
  }
  constexpr std::array kOperators = {" = true", " = false", " = ", " += ", " -= "};  // By kind.
  std::string text;
  for (const Effect* effect : kept) {
    absl::StrAppend(&text, text.empty() ? "" : ", ", effect->target.text,
                    kOperators[static_cast<int>(effect->kind)], effect->value.text,
                    effect->binders);
    if (!effect->conditions.empty()) text += " if " + Join(Op::kAnd, effect->conditions).text;
  }
  return text;
}

}  // namespace surefoot::pddl
