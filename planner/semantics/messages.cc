#include "planner/semantics/messages.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"

namespace surefoot {

v1::Value ToMessage(const Value& value) {
  v1::Value message;
  if (!value.known()) return message;
  switch (value.type()) {
    case Type::kBool:
      message.set_bool_value(value.as_bool());
      break;
    case Type::kInt:
      message.set_int_value(value.as_int());
      break;
    case Type::kDouble:
      message.set_double_value(value.as_double());
      break;
    case Type::kString:
      message.set_string_value(value.as_string());
      break;
  }
  return message;
}

absl::StatusOr<Value> FromMessage(const v1::Value& message) {
  switch (message.kind_case()) {
    case v1::Value::kBoolValue:
      return Value::Bool(message.bool_value());
    case v1::Value::kIntValue:
      return Value::Int(message.int_value());
    case v1::Value::kDoubleValue:
      if (std::isfinite(message.double_value())) return Value::Double(message.double_value());
      return absl::InvalidArgumentError("a value cannot be NaN or infinite");
    case v1::Value::kStringValue:
      if (message.string_value().size() <= kMaxStringBytes) {
        return Value::String(message.string_value());
      }
      return absl::InvalidArgumentError(
          absl::StrCat("a string cannot be longer than ", kMaxStringBytes, " bytes"));
    default:
      return Value();
  }
}

ObjectsByType FromMessage(const ObjectsMap& objects) {
  ObjectsByType result;
  for (const auto& [type, list] : objects) {
    result[type].assign(list.names().begin(), list.names().end());
  }
  return result;
}

absl::StatusOr<Changes> ReadReport(const StateMap& report, const World& world) {
  Changes changes;
  changes.reserve(report.size());
  for (const auto& [name, message] : report) {
    const absl::StatusOr<Slot> slot = world.FindSlot(name);
    if (!slot.ok()) return slot.status();
    absl::StatusOr<Value> value = FromMessage(message);
    if (!value.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(name), ": ", value.status().message()));
    }
    value = world.Fit(*slot, *std::move(value));
    if (!value.ok()) return value.status();
    changes.push_back({*slot, *std::move(value)});
  }
  std::ranges::sort(changes, {}, &Change::slot);
  const auto* const repeated = std::ranges::adjacent_find(changes, {}, &Change::slot);
  if (repeated != changes.end()) {
    return absl::InvalidArgumentError(Quoted(world.SlotName(repeated->slot)) +
                                      " is reported twice, with different spacing");
  }
  return changes;
}

void WriteChanges(const Changes& changes, const World& world, StateMap& out) {
  for (const auto& [slot, value] : changes) out[world.SlotName(slot)] = ToMessage(value);
}

void WriteState(const State& state, StateMap& out) {
  state.ForEach(
      [&](Slot slot, const Value& value) { out[state.world().SlotName(slot)] = ToMessage(value); });
}

}  // namespace surefoot
