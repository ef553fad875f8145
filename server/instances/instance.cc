#include "server/instances/instance.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "planner/base/error.h"
#include "planner/base/heap_bytes.h"
#include "planner/base/times.h"
#include "planner/roles/check_role.h"
#include "planner/runs/late_reports.h"

namespace surefoot::server {
namespace {

const RolePtr& EmptyRole() {
  static const RolePtr& role = *new RolePtr([] {
    v1::StoredRole stored;
    stored.mutable_role()->set_name("Unreadable");
    return RoleVersion::Load(std::move(stored)).value();
  }());
  return role;
}

absl::StatusOr<Instance> Read(const InstanceRows& rows, absl::StatusOr<RolePtr> loaded,
                              const Instance* earlier) {
  SUREFOOT_ASSIGN_OR_RETURN(const RolePtr role, std::move(loaded));
  Instance instance =
      rows.complete ? Instance{.role = role, .state = State(role->world)} : *earlier;
  SUREFOOT_TRY(instance.Define(rows.definition));
  for (const NamedValue& value : rows.values) instance.Set(value);
  return instance;
}

Instance Unreadable(const std::string& name, const absl::Status& cause) {
  return {
      .role = EmptyRole(),
      .state = State(EmptyRole()->world),
      .defect = Error(v1::ERROR_REASON_ROLE_INCOMPATIBLE,
                      absl::StrCat("the instance `", name, "` cannot be read: ", cause.message(),
                                   ". Put a version of its role that suits it, or delete it"),
                      {{"instance", name}})};
}

}  // namespace

absl::StatusOr<Instance> Instance::Create(InstanceHead head, RolePtr role,
                                          std::span<const DefinitionPart> definition) {
  head.role_version = role->stored.version();
  head.role_etag = role->stored.etag();
  head.role_time = absl::FromUnixMillis(absl::ToUnixMillis(ReadTime(role->stored.update_time())));
  State state(role->world);
  Instance instance{.head = std::move(head), .role = std::move(role), .state = std::move(state)};
  SUREFOOT_TRY(instance.Define(definition));
  return instance;
}

Instance Instance::FromRows(InstanceRows rows, absl::StatusOr<RolePtr> role,
                            const Instance* earlier) {
  absl::StatusOr<Instance> read = Read(rows, std::move(role), earlier);
  Instance instance = read.ok() ? *std::move(read) : Unreadable(rows.head.name, read.status());
  instance.head = std::move(rows.head);
  if (earlier != nullptr)
    instance.numbering = earlier->numbering + (rows.complete || !instance.defect.ok() ? 1 : 0);
  instance.memory = std::move(rows.memory);
  instance.kept_doubts = nullptr;
  if (!rows.doubts.empty()) {
    instance.kept_doubts = std::make_shared<const std::vector<KeptDoubt>>(std::move(rows.doubts));
  }
  return instance;
}

void Instance::Set(const NamedValue& value) {
  std::optional<Change> change = Locate(value, world());
  if (!change) return;
  CountWrite(change->slot, value);
  state.Set(change->slot, std::move(change->value));
}

void Instance::CountWrite(Slot slot, const NamedValue& value) {
  if (!state.Has(slot)) name_bytes += value.name.size();
  text_bytes_written += HeapBytes(value.value);
}

absl::Status Instance::Define(std::span<const DefinitionPart> parts) {
  if (parts.empty()) return absl::OkStatus();
  auto next = std::make_shared<Definition>(definition ? *definition : Definition());
  SUREFOOT_ASSIGN_OR_RETURN(const v1::Instance added, next->Take(parts));
  SUREFOOT_ASSIGN_OR_RETURN(const std::shared_ptr<const World> larger,
                            WorldWith(added.objects(), world()));
  SUREFOOT_ASSIGN_OR_RETURN(goals, ReadOwnGoals(*next, *larger));
  state.MoveTo(larger);
  head.definition_bytes = next->stored_bytes();
  definition = std::move(next);
  return absl::OkStatus();
}

v1::Instance Instance::DefinitionMessage() const {
  return definition ? definition->Message() : v1::Instance();
}

std::span<const KeptDoubt> Instance::doubts() const {
  if (!kept_doubts) return {};
  return *kept_doubts;
}

StateMap Instance::WithoutRemovedReadings(
    const StateMap& report, const google::protobuf::RepeatedPtrField<std::string>& sensors) const {
  if (head.last_removal == 0) return report;
  return WithoutAbsentReadings(FindSensors(sensors, world()), report, world());
}

size_t Instance::bytes() const {
  size_t bytes = Allocated(sizeof(Instance)) + state.bytes();
  for (const std::string* text :
       {&head.name, &head.role, &head.request_id, &head.run_id, &head.run_owner, &head.role_etag}) {
    bytes += HeapBytes(*text);
  }
  if (head.dispatch) bytes += head.dispatch->SpaceUsedLong();
  bytes += Allocated(sizeof(Standing)) + HeapBytes(head.standing->reason, head.standing->fenced);
  for (const v1::Wait& wait : head.standing->waits) bytes += wait.SpaceUsedLong();
  if (definition) bytes += definition->memory_bytes();
  if (goals) bytes += HeapBytes(*goals);
  for (const KeptDoubt& kept : doubts()) bytes += kept.doubt.SpaceUsedLong();
  // A parsed entry takes some hundreds of bytes beside its text.
  constexpr size_t kEntryOverhead = 512;
  return bytes + memory.bytes() + kEntryOverhead * memory.entries().size();
}

Weight Instance::weight() const {
  constexpr size_t kLightStateBytes = 1 << 20;
  constexpr size_t kLightDefinitionBytes = 64 << 10;
  constexpr size_t kLightMemoryBytes = 32 << 10;
  return HeavyIf(memory.bytes() > kLightMemoryBytes || state.size() > kLightValues ||
                 StateBytes(state) + name_bytes > kLightStateBytes ||
                 head.definition_bytes > kLightDefinitionBytes);
}

size_t CountObjects(const ObjectsMap& objects) {
  size_t count = 0;
  for (const auto& [type, names] : objects) count += 1 + names.names_size();
  return count;
}

absl::StatusOr<std::shared_ptr<const World>> WorldWith(const ObjectsMap& objects,
                                                       const World& world) {
  return WithReason(v1::ERROR_REASON_INVALID_REQUEST, world.WithObjects(FromMessage(objects)));
}

absl::StatusOr<std::shared_ptr<const std::vector<Goal>>> ReadOwnGoals(const Definition& definition,
                                                                      const World& world) {
  if (definition.goals().empty()) return nullptr;
  CheckedGoals checked = CheckGoals(definition.goals(), world.role().vocabulary, world.objects());
  if (!checked.diagnostics.empty()) {
    return Error(v1::ERROR_REASON_INVALID_ROLE, ToString(checked.diagnostics.front()));
  }
  return std::make_shared<const std::vector<Goal>>(std::move(checked.goals));
}

std::string EtagOf(const InstanceHead& head) {
  return absl::StrCat(absl::Hex(static_cast<int64_t>(head.id)), ".", head.role_version, ".",
                      head.state_revision);
}

bool HasRemovedObjectsSince(const std::string& etag, const InstanceHead& head) {
  if (head.last_removal == 0) return false;
  const std::vector<absl::string_view> parts = absl::StrSplit(etag, '.');
  int64_t state_revision = 0;
  return !absl::SimpleAtoi(parts.back(), &state_revision) || state_revision < head.last_removal;
}

size_t StateBytes(const State& state) {
  constexpr size_t kBytesPerValue = 48;
  return kBytesPerValue * state.size() + state.text_bytes();
}

std::optional<Change> Locate(const NamedValue& value, const World& world) {
  const std::optional<Slot> slot = world.TryFindSlot(value.name);
  if (!slot) return std::nullopt;
  return Change{*slot, world.Fit(*slot, value.value).value_or(Value())};
}

std::vector<Slot> Differences(const Instance& before, const Instance& now) {
  if (before.numbering != now.numbering) return DifferencesByName(before.state, now.state);
  std::vector<Slot> slots;
  now.state.ForEachDifference(before.state,
                              [&](Slot slot, const Value&) { slots.push_back(slot); });
  if (before.head.last_removal != now.head.last_removal) {
    std::erase_if(slots, [&](Slot slot) { return now.world().IsRemoved(slot); });
  }
  return slots;
}

v1::ObjectChanges ObjectDifferences(const Instance& before, const Instance& now) {
  if (&before.world() == &now.world()) return {};
  if (before.numbering != now.numbering) return ObjectChangesByName(before.world(), now.world());
  return ObjectChangesSince(before.world(), now.world());
}

std::vector<Slot> DifferencesByName(const State& before, const State& now) {
  std::vector<Slot> slots;
  now.ForEach([&](Slot slot, const Value& value) {
    const std::optional<Slot> old = before.world().TryFindSlot(now.world().SlotName(slot));
    if (!old || before.Get(*old) != value) slots.push_back(slot);
  });
  // Entries that are no longer set have gone back to their variable's initial value.
  before.ForEachEntry([&](Slot old, const Value& value) {
    const std::optional<Slot> slot = now.world().TryFindSlot(before.world().SlotName(old));
    if (slot && !now.Has(*slot) && now.Get(*slot) != value) slots.push_back(*slot);
  });
  return slots;
}

absl::Status InstanceNotFound(const std::string& name) {
  return Error(v1::ERROR_REASON_INSTANCE_NOT_FOUND,
               absl::StrCat("there is no instance `", name, "`"));
}

absl::Status RunInProgress(const std::string& instance, const std::string& run_id) {
  return Error(v1::ERROR_REASON_RUN_IN_PROGRESS,
               absl::StrCat("`", instance, "` is in the middle of run ", run_id,
                            "; wait for it to end, or call CancelRun"),
               {{"run_id", run_id}});
}

}  // namespace surefoot::server
