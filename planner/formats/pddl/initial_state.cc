#include "planner/formats/pddl/initial_state.h"

#include <utility>

namespace surefoot::pddl {
namespace {

class InitialStateReader {
 public:
  InitialStateReader(Symbols& symbols, Errors& errors, State* state)
      : symbols_(symbols), errors_(errors), state_(state) {}

  void Read(const Form& item) {
    const std::span<const Form> rest = item.rest();
    if (item.head() == "=") {
      if (!errors_.HasOperands(item, 2)) return;
      if (const std::optional<double> number = rest[1].number()) {
        if (!IsLeftOver(rest[0])) Set(rest[0], Value::Double(*number));
      } else {
        errors_.Report(rest[1], "expected a number");
      }
    } else if (item.head() == "not") {
      if (errors_.HasOperands(item, 1)) Set(rest[0], Value::Bool(false));
    } else if (item.head() == "and") {
      for (const Form& inner : rest) Read(inner);
    } else if (item.head() == "at" && rest.size() == 2 && rest[1].is_list()) {
      errors_.Unsupported(item, "timed initial literals");
    } else {
      Set(item, Value::Bool(true));
    }
  }

 private:
  // Published problems give values to functions that their domain has dropped. Nothing can read
  // those, so they get a warning, unless the name looks like a slip for a declared one.
  bool IsLeftOver(const Form& use) {
    const std::string_view word = use.is_list() ? use.head() : use.word;
    if (word.empty() || symbols_.Function(word) != nullptr) return false;
    const auto [entry, is_new] = left_over_.try_emplace(word, false);
    if (!is_new) return entry->second;
    const auto name_if_it_fits = [&](const Fluent& fluent) {
      const bool fits =
          fluent.numeric ? fluent.keys.size() == use.rest().size() : fluent.form->word == word;
      return fits ? fluent.form->word : std::string_view();
    };
    if (!errors_.speller().Closest(word, symbols_.fluents(), name_if_it_fits).empty()) return false;
    errors_.Warn(use, "the domain has no function " + Quoted(word) + ", so its value is not used",
                 "remove it, or declare it under `:functions`");
    return entry->second = true;
  }

  void Set(const Form& use, Value value) {
    Fluent* const fluent = symbols_.FindFluent(use, value.type() == Type::kDouble);
    if (fluent == nullptr) return;
    if (fluent->derived) {
      return errors_.Report(use,
                            Quoted(fluent->name) + " is derived, so only its rules give it a value",
                            "remove it from `:init`");
    }
    Arguments keys;
    for (const Form& argument : use.rest()) {
      const ObjectSymbol* const object = symbols_.FindObject(argument);
      if (object == nullptr ||
          !symbols_.FitArgument(*fluent, keys.size(), argument, object->type)) {
        return;
      }
      keys.push_back(state_ == nullptr ? kNoObject : state_->world().objects().Find(argument.word));
    }
    if (state_ == nullptr) return;
    const NameMap<VariableId>& ids = state_->world().role().vocabulary.variable_ids;
    const auto id = ids.find(fluent->name);
    if (id == ids.end()) return;  // It only counts the cost, and a plan's cost starts at zero.
    const Slot slot = state_->world().SlotOf(id->second, keys);
    if (!given_.insert(slot).second && state_->Get(slot) != value) {
      errors_.Report(use,
                     Quoted(state_->world().SlotName(slot)) + " is given two different values");
    }
    state_->Set(slot, std::move(value));
  }

  Symbols& symbols_;
  Errors& errors_;
  State* state_;
  absl::flat_hash_set<Slot> given_;
  NameMap<bool> left_over_;  // By undeclared name.
};

}  // namespace

void ReadInitialState(std::span<const Form> items, Symbols& symbols, Errors& errors, State* state) {
  InitialStateReader reader(symbols, errors, state);
  for (const Form& item : items) reader.Read(item);
}

}  // namespace surefoot::pddl
