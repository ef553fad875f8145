#include "planner/formats/pddl/typed_list.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace surefoot::pddl {

std::vector<TypedName> ReadTypedList(std::span<const Form> items, Errors& errors) {
  std::vector<TypedName> names;
  size_t typed = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    const Form& item = items[i];
    if (item.is_list()) {
      errors.Report(item, "expected a name, but found a list", "look for a missing `)` before it");
    } else if (!item.word.starts_with('-')) {
      names.push_back({&item});
    } else {
      TypedName group = {.type = TakeType(items, i)};
      const std::span<const Form> types = group.types();
      if (types.empty() || types.size() > kMaxEither ||
          std::ranges::any_of(types, &Form::is_list)) {
        errors.Report(item, absl::StrCat("expected a type after `-`, or `(either …)` with up to ",
                                         kMaxEither));
        group.type.reset();
      }
      for (; typed < names.size(); ++typed) names[typed].type = group.type;
    }
  }
  return names;
}

std::optional<Form> TakeType(std::span<const Form> items, size_t& at) {
  Form type = items[at];
  if (type.word == "-") return ++at < items.size() ? std::optional(items[at]) : std::nullopt;
  type.word.remove_prefix(1);
  return type;
}

}  // namespace surefoot::pddl
