#include "planner/formats/pddl/symbols.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"
#include "planner/formats/pddl/typed_list.h"

namespace surefoot::pddl {
namespace {

const Form* FindWord(std::span<const Form> forms, std::string_view word) {
  for (const Form& form : forms) {
    if (form.word == word) return &form;
    if (const Form* found = FindWord(form.items, word)) return found;
  }
  return nullptr;
}

}  // namespace

Symbols::Symbols(const Definition& domain, const Definition* problem, Errors& errors)
    : errors_(errors), types_(errors) {
  types_.Declare(domain.ItemsOf(":types"));
  DeclareObjects(domain.ItemsOf(":constants"));
  if (problem != nullptr) DeclareObjects(problem->ItemsOf(":objects"));
  types_.SeatGuests();
  DeclareFluents(domain.ItemsOf(":predicates"), false);
  DeclareFluents(domain.ItemsOf(":functions"), true);
  DeclareTotalCostIfUsed(domain);
  if (problem != nullptr) DeclareTotalCostIfUsed(*problem);
}

// Many published domains take it for built in.
void Symbols::DeclareTotalCostIfUsed(const Definition& definition) {
  constexpr std::string_view kName = "total-cost";
  if (function_ids_.contains(kName) || predicate_ids_.contains(kName)) return;
  const Form* const use = FindWord(definition.sections, kName);
  if (use == nullptr) return;
  function_ids_.emplace(kName, fluents_.size());
  fluents_.push_back({.form = use, .name = UnusedName(kName, variable_names_), .numeric = true});
}

void Symbols::DeclareObjects(std::span<const Form> items) {
  for (const TypedName& typed : ReadTypedList(items, errors_)) {
    const Form* const name = typed.name;
    if (name->word.starts_with('?'))
      errors_.Report(*name, "an object's name cannot begin with `?`");
    if (const std::string fault = NameFault(name->word, NameKind::kObject); !fault.empty()) {
      errors_.Report(*name, absl::StrCat("the name ", Quoted(name->word), " ", fault));
    }
    const auto [entry, is_new] = object_ids_.try_emplace(name->word, objects_.size());
    if (is_new) objects_.push_back({name});
    ObjectTypeId& held = objects_[entry->second].type;
    for (const Form& type : typed.types()) held = types_.Both(held, types_.Find(type), *name);
  }
}

void Symbols::DeclareFluents(std::span<const Form> items, bool numeric) {
  for (size_t i = 0; i < items.size(); ++i) {
    const Form& item = items[i];
    if (!item.head().empty()) {
      DeclareFluent(item, numeric);
    } else if (numeric && item.word.starts_with('-')) {
      const Form type = TakeType(items, i).value_or(item);
      if (type.word != "number" && type.word != "int" && type.word != "float") {
        errors_.Unsupported(type, "functions whose value is an object", "use a predicate");
      }
    } else {
      errors_.Report(item, "expected a declaration such as `(name ?x - type)`");
    }
  }
}

void Symbols::DeclareFluent(const Form& form, bool numeric) {
  Fluent fluent = {.form = &form.items[0], .numeric = numeric};
  for (const TypedName& typed : ReadTypedList(form.rest(), errors_)) {
    const Form& name = *typed.name;
    if (fluent.keys.size() == kMaxArity) {
      errors_.Report(name, absl::StrCat("there are over ", kMaxArity, " parameters"));
      break;
    }
    if (!name.word.starts_with('?')) errors_.Report(name, "a parameter must begin with `?`");
    fluent.keys.push_back(types_.Resolve(typed.types()));
  }
  fluent.declared_keys = fluent.keys;
  const auto [entry, is_new] =
      (numeric ? function_ids_ : predicate_ids_).try_emplace(form.head(), fluents_.size());
  if (is_new) {
    fluent.name = UnusedName(form.head(), variable_names_);
    fluents_.push_back(std::move(fluent));
  } else if (fluents_[entry->second].keys != fluent.keys) {
    errors_.Report(form, Quoted(form.head()) + " is declared twice, with different parameters");
  }
}

const ObjectSymbol* Symbols::FindObject(const Form& name) {
  const auto found = object_ids_.find(name.word);
  if (found != object_ids_.end()) {
    ObjectSymbol& object = objects_[found->second];
    if (name.file == File::kDomain && object.form->file == File::kProblem &&
        !std::exchange(object.named_by_domain, true)) {
      errors_.Warn(*object.form,
                   "the domain names " + Quoted(name.word) + ", which only this problem declares",
                   "it is taken for a constant; declare it under the domain's `:constants`");
    }
    return &object;
  }
  if (name.is_list()) {
    errors_.Report(name, "expected an object, but found a list");
    return nullptr;
  }
  const std::string_view meant = errors_.speller().Closest(
      name.word, objects_, [](const ObjectSymbol& object) { return object.form->word; });
  const char* const repair =
      name.file == File::kDomain
          ? "declare it under `:constants`, begin it with `?`, or give a problem that declares it"
          : "declare it under `:objects`";
  errors_.Report(name, "unknown object " + Quoted(name.word),
                 meant.empty() ? repair : DidYouMean(meant));
  return nullptr;
}

bool Symbols::IsConstant(std::string_view word) const {
  const auto found = object_ids_.find(word);
  return found != object_ids_.end() && objects_[found->second].form->file == File::kDomain;
}

Fluent* Symbols::Function(std::string_view word) {
  const auto found = function_ids_.find(word);
  return found == function_ids_.end() ? nullptr : &fluents_[found->second];
}

Fluent* Symbols::FindFluent(const Form& use, bool numeric) {
  const std::string_view word = use.is_list() ? use.head() : use.word;
  const NameMap<int>& ids = numeric ? function_ids_ : predicate_ids_;
  const std::string kind = numeric ? "function" : "predicate";
  if (word.empty() || (!use.is_list() && !numeric)) {
    errors_.Report(use, "expected a " + kind + " here, as in `(name ?x)`");
  } else if (const auto found = ids.find(word); found != ids.end()) {
    Fluent& fluent = fluents_[found->second];
    if (errors_.HasOperands(use, fluent.keys.size())) return &fluent;
  } else if ((numeric ? predicate_ids_ : function_ids_).contains(word)) {
    errors_.Report(use, Quoted(word) + (numeric ? " is a predicate, not a number"
                                                : " is a function, not a predicate"));
  } else {
    const std::string_view meant = errors_.speller().Closest(word, fluents_, &Fluent::name);
    errors_.Report(use, "unknown " + kind + " " + Quoted(word),
                   meant.empty() ? "declare it under `:" + kind + "s`" : DidYouMean(meant));
  }
  return nullptr;
}

bool Symbols::FitArgument(Fluent& fluent, size_t key, const Form& argument, ObjectTypeId type) {
  const ObjectTypeId declared = fluent.declared_keys[key];
  if (types_.Includes(declared, type) || !types_[declared].declared || !types_[type].declared) {
    return true;
  }
  if (!argument.word.starts_with('?')) {
    // An object may be of any type that an action can put here.
    if (types_.Includes(fluent.keys[key], type)) return true;
  } else if (types_.Includes(type, declared)) {
    fluent.keys[key] = types_.CommonAncestor(fluent.keys[key], type);
    return true;
  }
  errors_.Report(argument, absl::StrCat(Quoted(argument.word), " is of type ",
                                        Quoted(types_[type].name), ", but ", Quoted(fluent.name),
                                        " takes ", Quoted(types_[declared].name), " here"));
  return false;
}

}  // namespace surefoot::pddl
