#include "planner/formats/pddl/symbols.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"

namespace surefoot::pddl {
namespace {

std::string UnusedName(std::string_view word, NameSet& used) {
  std::string name = LegalName(word);
  while (!used.insert(name).second && name.size() <= kMaxNameBytes) name += '_';
  return name;
}

// Reads the `- type` or `-type` at `items[at]`, and leaves `at` on its last form.
std::optional<Form> TakeType(std::span<const Form> items, size_t& at) {
  Form type = items[at];
  if (type.word == "-") return ++at < items.size() ? std::optional(items[at]) : std::nullopt;
  type.word.remove_prefix(1);
  return type;
}

}  // namespace

std::string LegalName(std::string_view word) {
  if (IsReservedWord(word)) return std::string(word) + "_";
  return (word.empty() || IsDigit(word.front()) ? "_" : "") + std::string(word);
}

Symbols::Symbols(Errors& errors) : errors_(errors) { AddType({.word = "object"}); }

std::vector<TypedName> Symbols::ReadTypedList(std::span<const Form> items) {
  std::vector<TypedName> names;
  size_t typed = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const Form& item = items[i];
    if (item.is_list()) {
      errors_.Report(item, "expected a name, but found a list", "look for a missing `)` before it");
    } else if (!item.word.starts_with('-')) {
      names.push_back({&item});
    } else {
      TypedName group = {.type = TakeType(items, i)};
      const std::span<const Form> types = group.types();
      if (types.empty() || types.size() > kMaxEither ||
          std::ranges::any_of(types, &Form::is_list)) {
        errors_.Report(item, absl::StrCat("expected a type after `-`, or `(either …)` with up to ",
                                          kMaxEither));
        group.type.reset();
      }
      for (; typed < names.size(); ++typed) names[typed].type = group.type;
    }
  }
  return names;
}

ObjectTypeId Symbols::AddType(const Form& name) {
  const auto [entry, is_new] = type_ids_.try_emplace(name.word, types_.size());
  if (is_new) {
    const bool is_root = types_.empty();
    types_.push_back({name, UnusedName(name.word, type_names_), is_root ? kNoObjectType : kRootType,
                      is_root ? 0 : 1});
  }
  return entry->second;
}

void Symbols::DeclareTypes(std::span<const Form> items) {
  for (const TypedName& typed : ReadTypedList(items)) {
    const ObjectTypeId type = AddType(*typed.name);
    for (const Form& parent_name : typed.types()) {
      const ObjectTypeId parent = AddType(parent_name);
      if (parent == kRootType || parent == types_[type].parent) continue;
      if (types_[type].parent == kRootType) {
        types_[type].parent = parent;
      } else {
        errors_.Unsupported(*typed.name, "types with two parents", "keep one parent");
      }
    }
  }
  SetDepths();
}

void Symbols::SetDepths() {
  for (TypeSymbol& type : types_) {
    int depth = 0;
    for (auto above = type.parent; above != kNoObjectType && depth <= kMaxTypeDepth; ++depth) {
      above = types_[above].parent;
    }
    type.depth = depth;
    if (depth <= kMaxTypeDepth) continue;
    errors_.Report(type.form, absl::StrCat("the type ", Quoted(type.form.word),
                                           " has a cycle among its ancestors, or over ",
                                           kMaxTypeDepth, " of them"));
    // A flat hierarchy lets the rest be read.
    for (TypeSymbol& other : std::span(types_).subspan(1)) {
      other.parent = kRootType;
      other.depth = 1;
    }
    return;
  }
}

ObjectTypeId Symbols::CommonAncestor(ObjectTypeId a, ObjectTypeId b) const {
  while (a != b) {
    if (types_[a].depth < types_[b].depth) std::swap(a, b);
    a = types_[a].parent;
  }
  return a;
}

ObjectTypeId Symbols::Resolve(std::span<const Form> types, std::vector<ObjectTypeId>* each) {
  std::optional<ObjectTypeId> common;
  for (const Form& type : types) {
    if (!type_ids_.contains(type.word)) {
      const auto meant = errors_.speller().Closest(type.word, types_, &TypeSymbol::name);
      errors_.Report(type, "unknown type " + Quoted(type.word),
                     meant.empty() ? "declare it under `:types`" : DidYouMean(meant));
      types_[AddType(type)].declared = false;
    }
    const ObjectTypeId id = type_ids_.find(type.word)->second;
    common = CommonAncestor(common.value_or(id), id);
    if (each != nullptr) each->push_back(id);
  }
  return common.value_or(kRootType);
}

void Symbols::DeclareObjects(std::span<const Form> items) {
  for (const TypedName& typed : ReadTypedList(items)) {
    const Form* const name = typed.name;
    std::span<const Form> types = typed.types();
    if (types.size() > 1) {
      errors_.Unsupported(*name, "objects of several types");
      types = types.first(1);
    }
    if (name->word.starts_with('?'))
      errors_.Report(*name, "an object's name cannot begin with `?`");
    if (const std::string fault = NameFault(name->word, NameKind::kObject); !fault.empty()) {
      errors_.Report(*name, absl::StrCat("the name ", Quoted(name->word), " ", fault));
    }
    const ObjectTypeId type = Resolve(types);
    const auto [entry, is_new] = object_ids_.try_emplace(name->word, objects_.size());
    if (is_new) objects_.push_back({name, type});
    // Declared twice, it has the narrower type.
    ObjectTypeId& held = objects_[entry->second].type;
    if (CommonAncestor(held, type) == held) {
      held = type;
    } else if (CommonAncestor(held, type) != type) {
      errors_.Unsupported(*name, "objects of several types");
    }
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
  for (const TypedName& typed : ReadTypedList(form.rest())) {
    const Form& name = *typed.name;
    if (fluent.keys.size() == kMaxArity) {
      errors_.Report(name, absl::StrCat("there are over ", kMaxArity, " parameters"));
      break;
    }
    if (!name.word.starts_with('?')) errors_.Report(name, "a parameter must begin with `?`");
    fluent.keys.push_back(Resolve(typed.types()));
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
  if (found != object_ids_.end()) return &objects_[found->second];
  if (name.is_list()) {
    errors_.Report(name, "expected an object, but found a list");
    return nullptr;
  }
  const std::string_view meant = errors_.speller().Closest(
      name.word, objects_, [](const ObjectSymbol& object) { return object.form->word; });
  const char* const repair = name.file == File::kDomain
                                 ? "declare it under `:constants`, or begin it with `?`"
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
  const ObjectTypeId common = CommonAncestor(declared, type);
  if (common == declared || !types_[declared].declared || !types_[type].declared) return true;
  if (common == type && argument.word.starts_with('?')) {
    fluent.keys[key] = CommonAncestor(fluent.keys[key], type);
    return true;
  }
  // An object may be of any type that an action can put here.
  if (!argument.word.starts_with('?') &&
      CommonAncestor(fluent.keys[key], type) == fluent.keys[key]) {
    return true;
  }
  errors_.Report(argument, absl::StrCat(Quoted(argument.word), " is of type ",
                                        Quoted(types_[type].name), ", but ", Quoted(fluent.name),
                                        " takes ", Quoted(types_[declared].name), " here"));
  return false;
}

}  // namespace surefoot::pddl
