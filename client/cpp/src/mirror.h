#pragma once

#include <map>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "surefoot/agent.h"

namespace surefoot::client {

// Keeps an agent's fields and the service's state in step. It does no I/O.
//
// A change of the agent's is *owed* from when it is noticed until the service is known to have it,
// and until then it outranks what others write. Every other field follows the service.
class Mirror {
 public:
  // Both must outlive the mirror.
  Mirror(const v1::Role& role, const Binding& binding);

  // What the fields hold before the first Load, to create an instance with.
  State TakeInitial();

  // Takes in a whole instance.
  absl::Status Load(const v1::Instance& instance);
  // With all the objects comes the whole state, which is the names that are current.
  absl::Status ApplyObjects(const v1::ObjectChanges& objects,
                            absl::FunctionRef<bool(const std::string&)> is_current);
  // A value that its field cannot hold is an error, and all the others are still applied.
  absl::Status Apply(const State& changes);

  // A body has found this variable out, even if its field has the value that it had.
  void OweIfUnknown(const std::string& name);

  // Makes `reported` what is owed, and every sensor's reading. Then the service either has it or
  // never got it. The error is for text that cannot be sent.
  absl::Status Report();
  // Nothing confirms this one, so the body's own report has it all again, or takes it back.
  absl::Status ReportMidStep();
  const State& reported() const { return reported_; }
  void Confirm();
  void Retract() { reported_.clear(); }
  void Retract(const std::string& name) { reported_.erase(name); }

  void NameSensors(google::protobuf::RepeatedPtrField<std::string>& names) const;
  const State& known() const { return known_; }
  const Objects& objects() const { return objects_; }

 private:
  Field* FieldFor(const std::string& name) const;
  bool IsSensed(const std::string& name) const;
  bool IsExternal(const std::string& name) const;
  void TakeChanges(State& changes) const;
  void Owe(const State& changes);
  void NoticeChanges();
  void Sense(const std::string& variable, const Sensor& sensor, State& report);
  State TakeObjects(const v1::ObjectChanges& changes);
  void Forget(const std::set<std::string>& objects);

  const v1::Role& role_;
  const Binding& binding_;
  std::map<std::string, const v1::Variable*, std::less<>> variables_;
  Objects objects_;
  Objects added_;
  State known_;     // The service's state, as last heard.
  State owed_;      // The latest value of each change that is owed.
  State reported_;  // The last report, while its fate is open.
  // For each sensor, the names that the service has a value for. A reading makes the rest unknown.
  std::map<std::string, std::set<std::string>, std::less<>> sensed_;
};

}  // namespace surefoot::client
