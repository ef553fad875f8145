#include "client/cpp/src/mirror.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "client/cpp/src/objects.h"
#include "client/cpp/src/readings.h"
#include "client/cpp/src/support.h"

namespace surefoot::client {

Mirror::Mirror(const v1::Role& role, const Binding& binding) : role_(role), binding_(binding) {
  for (const v1::Variable& variable : role.state()) variables_[variable.name()] = &variable;
}

State Mirror::TakeInitial() {
  TakeChanges(known_);  // So that Load clears the entries that the instance does not have.
  State initial;
  for (const auto& [name, value] : known_) {
    if (!IsUnknown(value) && !IsExternal(name) && !IsSensed(name)) initial[name] = value;
  }
  return initial;
}

absl::Status Mirror::Load(const v1::Instance& instance) {
  State whole = TakeObjects(instance);
  for (const auto& [name, value] : instance.state()) whole[name] = value;
  for (const auto& [name, value] : known_) whole.insert({name, v1::Value()});
  return Apply(whole);
}

absl::Status Mirror::LoadObjects(const v1::Instance& instance) {
  State added = TakeObjects(instance);
  for (const auto& [name, value] : known_) added.erase(name);
  return Apply(added);
}

absl::Status Mirror::Apply(const State& changes) {
  if (changes.empty()) return absl::OkStatus();
  NoticeChanges();
  absl::Status status;
  for (const auto& [name, value] : changes) {
    known_[name] = value;
    if (IsSensed(name) && !IsUnknown(value)) sensed_[std::string(VariableOf(name))].insert(name);
    Field* field = FieldFor(name);
    if (field && !owed_.contains(name) && !field->Set(name, value)) {
      status.Update(absl::InvalidArgumentError(
          absl::StrCat("the field bound to ", name, " cannot hold ", value.ShortDebugString())));
    }
  }
  return status;
}

void Mirror::OweIfUnknown(const std::string& name) {
  const Field* field = FieldFor(name);
  if (!field || !IsUnknown(ValueIn(known_, name))) return;
  State values;
  field->AddAll(values);
  if (!IsUnknown(ValueIn(values, name))) owed_[name] = values[name];
}

absl::Status Mirror::Report() {
  State report;
  for (const auto& [variable, sensor] : binding_.sensors) Sense(variable, sensor, report);
  NoticeChanges();  // Last, as a sensor may set a field too.
  for (const auto& [name, value] : owed_) {
    if (!IsUtf8(name) || !IsUtf8(value.string_value()) || !IsUtf8(value.json_value())) {
      return absl::InvalidArgumentError(std::string(VariableOf(name)) +
                                        " has text that is not UTF-8");
    }
    report.insert({name, value});
  }
  reported_.swap(report);
  return absl::OkStatus();
}

absl::Status Mirror::ReportMidStep() {
  SUREFOOT_CLIENT_TRY(Report());
  for (const auto& [name, value] : reported_) {
    if (IsSensed(name)) sensed_[std::string(VariableOf(name))].insert(name);
  }
  return absl::OkStatus();
}

void Mirror::Confirm() {
  for (const auto& [name, value] : reported_) {
    known_[name] = value;
    if (SameValue(ValueIn(owed_, name), value)) owed_.erase(name);
    if (!IsSensed(name)) continue;
    std::set<std::string>& names = sensed_[std::string(VariableOf(name))];
    if (IsUnknown(value)) {
      names.erase(name);
    } else {
      names.insert(name);
    }
  }
  reported_.clear();
}

Field* Mirror::FieldFor(const std::string& name) const {
  if (IsSensed(name)) return nullptr;
  const auto field = binding_.fields.find(VariableOf(name));
  return field == binding_.fields.end() ? binding_.other_fields.get() : field->second.get();
}

bool Mirror::IsSensed(const std::string& name) const {
  return binding_.sensors.contains(VariableOf(name));
}

bool Mirror::IsExternal(const std::string& name) const {
  const auto variable = variables_.find(VariableOf(name));
  return variable != variables_.end() && variable->second->external();
}

void Mirror::TakeChanges(State& changes) const {
  for (const auto& [variable, field] : binding_.fields) field->TakeChanges(changes);
  if (binding_.other_fields) binding_.other_fields->TakeChanges(changes);
}

void Mirror::NoticeChanges() {
  State changes;
  // A field gives each change once, so those taken count even if a later field throws.
  const absl::Cleanup owe = [&] { Owe(changes); };
  TakeChanges(changes);
}

void Mirror::Owe(const State& changes) {
  for (const auto& [name, value] : changes) {
    if (IsExternal(name)) {
      if (Field* field = FieldFor(name)) field->Set(name, ValueIn(known_, name));
    } else if (IsUnknown(value) && !known_.contains(name) && !reported_.contains(name)) {
      owed_.erase(name);  // Removing a mistyped key must mend the report that it spoiled.
    } else {
      owed_[name] = value;
    }
  }
}

void Mirror::Sense(const std::string& variable, const Sensor& sensor, State& report) {
  State reading;
  const auto fits = [&](const auto& entry) {
    return IsUtf8(entry.first) && CanHold(*variables_.at(variable), entry.second);
  };
  if (!Catching([&] { return sensor(reading); }).ok() || !std::ranges::all_of(reading, fits)) {
    reading.clear();
  }
  for (const std::string& name : sensed_[variable]) report[name].Clear();
  for (const auto& [name, value] : reading) report[name] = value;
}

State Mirror::TakeObjects(const v1::Instance& instance) {
  objects_ = AllObjects(role_, instance);
  for (const auto& [type, names] : objects_) object_names_.insert(names.begin(), names.end());
  return DefaultEntries(role_, objects_);
}

}  // namespace surefoot::client
