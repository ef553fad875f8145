#include "planner/runs/removal.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "planner/runs/calls.h"
#include "planner/runs/remembering.h"

namespace surefoot {
namespace {

absl::Status InUse(const std::string& object, absl::string_view by) {
  return Error(v1::ERROR_REASON_OBJECT_IN_USE,
               absl::StrCat("the object ", Quoted(object), " is in use: ", by),
               {{"object", object}});
}

// The name of an object that the expression has and the world has not, or null.
const std::string* FindAbsentConstant(const Expression& node, const World& world) {
  if (node.op == Op::kConstant && node.object_type != kNoObjectType && node.constant.is_string()) {
    const std::string& name = node.constant.as_string();
    return world.objects().Find(name) == kNoObject ? &name : nullptr;
  }
  for (const Expression& operand : node.operands) {
    if (const std::string* name = FindAbsentConstant(operand, world)) return name;
  }
  return nullptr;
}

absl::Status CheckNoValueNames(const NameSet& objects, const State& state) {
  const World& world = state.world();
  absl::Status status;
  const auto check = [&](Slot slot, const Value& value) {
    if (!status.ok() || !value.is_string() || world.VariableOf(slot).object_type == kNoObjectType ||
        !objects.contains(value.as_string())) {
      return;
    }
    status = InUse(value.as_string(),
                   absl::StrCat(Quoted(world.SlotName(slot)), " names it; change that first"));
  };
  // An initial value can name only an object of the role's.
  state.ForEachDifference(world.role().initial_values, check);
  return status;
}

// The first of the objects that a step has as an argument, or is to assign as a value; or null.
const std::string* FindNamedByStep(const NameSet& objects, const v1::Doubt& step,
                                   const World& world) {
  for (const std::string& argument : step.arguments()) {
    if (objects.contains(argument)) return &argument;
  }
  for (const auto& [name, value] : step.predicted()) {
    if (!value.has_string_value() || !objects.contains(value.string_value())) continue;
    const std::optional<Slot> slot = world.TryFindSlot(name);
    if (slot && world.VariableOf(*slot).object_type != kNoObjectType) return &value.string_value();
  }
  return nullptr;
}

absl::Status CheckSteps(const RemovalFacts& instance, Removal& removal) {
  const World& world = removal.state.world();
  for (const v1::Doubt* step : instance.steps_out) {
    if (const std::string* name = FindNamedByStep(removal.objects, *step, world)) {
      return InUse(*name,
                   absl::StrCat("the body of `", CallText(*step), "` is out; wait for it to end"));
    }
  }
  for (const auto& [doubt, resolved] : instance.doubts) {
    const std::string* const name = FindNamedByStep(removal.objects, doubt, world);
    if (name == nullptr) continue;
    if (!resolved && !doubt.idempotent()) {
      return InUse(*name, absl::StrCat("`", CallText(doubt), "` is in doubt as step ", doubt.step(),
                                       " of run ", doubt.run_id(), "; resolve it first"));
    }
    removal.doubts.push_back(doubt);
  }
  return absl::OkStatus();
}

// A later object of the same name must not inherit a key, a miss or a pause.
void ForgetObjects(const std::vector<Goal>& goals, Removal& removal) {
  const auto is_removed = [&](const std::string& name) { return removal.objects.contains(name); };
  removal.memory.EraseIf([&](const v1::MemoryEntry& record) {
    return std::ranges::any_of(record.attempt().arguments(), is_removed);
  });
  ForgetWhatIsGone(removal.state.world(), goals, removal.memory);
  Reconcile(removal.state, goals, removal.memory);
}

}  // namespace

absl::StatusOr<Removal> RemoveObjects(std::span<const std::string> names,
                                      const RemovalFacts& instance) {
  const ObjectTable& objects = instance.state.world().objects();
  Removal removal = {.state = instance.state, .memory = instance.memory};
  std::vector<ObjectId> ids;
  for (const std::string& name : names) {
    const ObjectId object = objects.Find(name);
    if (object == kNoObject || !removal.objects.insert(name).second) continue;
    if (objects.IsDeclared(object)) {
      return Error(v1::ERROR_REASON_INVALID_REQUEST,
                   absl::StrCat(Quoted(name),
                                " is one of the role's own objects; only a new "
                                "version of the role can remove it"));
    }
    ids.push_back(object);
  }
  if (ids.empty()) return removal;

  removal.entries = removal.state.RemoveObjects(ids);
  SUREFOOT_TRY(CheckSteps(instance, removal));
  SUREFOOT_TRY(CheckNoValueNames(removal.objects, removal.state));
  for (const Goal& goal : instance.goals) {
    if (const std::string* name = FindAbsentObject(goal, removal.state.world())) {
      return InUse(*name, absl::StrCat("the goal ", Quoted(goal.name), " names it"));
    }
  }
  ForgetObjects(instance.goals, removal);
  return removal;
}

const std::string* FindAbsentObject(const Goal& goal, const World& world) {
  const std::string* absent = nullptr;
  ForEachExpression(goal, [&](const Expression& expression) {
    if (absent == nullptr) absent = FindAbsentConstant(expression, world);
  });
  return absent;
}

}  // namespace surefoot
