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
  v1::ObjectChanges objects;
  objects.set_complete(true);
  *objects.mutable_added() = instance.objects();
  State whole = TakeObjects(objects);
  for (const auto& [name, value] : instance.state()) whole[name] = value;
  for (const auto& [name, value] : known_) whole.insert({name, v1::Value()});
  return Apply(whole);
}

absl::Status Mirror::ApplyObjects(const v1::ObjectChanges& objects,
                                  absl::FunctionRef<bool(const std::string&)> is_current) {
  State changes = TakeObjects(objects);
  for (const auto& [name, value] : known_) {
    if (!objects.complete() || is_current(name) || SameValue(value, changes[name])) {
      changes.erase(name);
    }
  }
  return Apply(changes);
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

void Mirror::NameSensors(google::protobuf::RepeatedPtrField<std::string>& names) const {
  for (const auto& [variable, sensor] : binding_.sensors) *names.Add() = variable;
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

// Returns the default of every entry.
State Mirror::TakeObjects(const v1::ObjectChanges& changes) {
  std::set<std::string> gone(changes.removed().begin(), changes.removed().end());
  for (auto& [type, names] : added_) {
    if (changes.complete()) gone.insert(names.begin(), names.end());
    std::erase_if(names, [&](const std::string& name) { return gone.contains(name); });
  }
  for (const auto& [type, added] : changes.added()) {
    for (const std::string& name : added.names()) {
      added_[type].push_back(name);
      if (changes.complete()) gone.erase(name);
    }
  }
  objects_ = AllObjects(role_, added_);
  if (!gone.empty()) Forget(gone);
  return DefaultEntries(role_, objects_);
}

void Mirror::Forget(const std::set<std::string>& objects) {
  NoticeChanges();
  const auto is_gone = [&](const std::string& name) {
    return std::ranges::any_of(KeysOf(name),
                               [&](const std::string& key) { return objects.contains(key); });
  };
  // A sensor may have gone on seeing an object after its removal.
  std::set<std::string_view> current;
  for (const auto& [type, names] : objects_) current.insert(names.begin(), names.end());
  const auto is_left_over = [&](const std::string& name, const v1::Value& value) {
    const auto is_current = [&](const std::string& key) { return current.contains(key); };
    return IsUnknown(value) && IsSensed(name) && !std::ranges::all_of(KeysOf(name), is_current);
  };
  for (State* state : {&known_, &owed_}) {
    for (auto entry = state->begin(); entry != state->end();) {
      if (!is_gone(entry->first) && !is_left_over(entry->first, entry->second)) {
        ++entry;
        continue;
      }
      if (Field* field = FieldFor(entry->first)) field->Set(entry->first, v1::Value());
      entry = state->erase(entry);
    }
  }
  for (auto& [variable, names] : sensed_) std::erase_if(names, is_gone);
  for (const auto& [variable, field] : binding_.fields) field->Forget(objects);
  if (binding_.other_fields) binding_.other_fields->Forget(objects);
}

}  // namespace surefoot::client
