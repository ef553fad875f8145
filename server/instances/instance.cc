#include "server/instances/instance.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/message_differencer.h"
#include "planner/base/error.h"
#include "planner/roles/check_role.h"
#include "planner/runs/doubts.h"
#include "planner/semantics/messages.h"
#include "server/store/doubt_table.h"
#include "server/store/run_table.h"

namespace surefoot::server {
namespace {

constexpr size_t kBytesPerValue = 48;

size_t TextBytes(const Value& value) {
  return value.known() && value.type() == Type::kString ? value.as_string().size() : 0;
}

// An instance with objects has a model of its own, whose size cannot be known before it is
// compiled. This guess keeps the cache from holding very many.
size_t GuessBytes(const Role& role, const v1::Instance& definition) {
  const size_t model = definition.objects().empty() ? 0 : 64 << 10;
  return (1 << 10) + model + 16 * definition.ByteSizeLong() +
         kBytesPerValue * role.initial_values.size();
}

bool SameStep(const v1::Doubt& a, const v1::Doubt& b) {
  return a.run_id() == b.run_id() && a.step() == b.step();
}

}  // namespace

absl::StatusOr<Instance> Instance::Create(InstanceHead head,
                                          std::shared_ptr<const RoleVersion> role,
                                          v1::Instance definition, const Instance* earlier) {
  absl::StatusOr<std::shared_ptr<const World>> world = role->world;
  std::shared_ptr<const std::vector<Goal>> goals;
  if (earlier != nullptr && earlier->role->stored.etag() == role->stored.etag() &&
      google::protobuf::util::MessageDifferencer::Equals(earlier->definition, definition)) {
    world = earlier->state.shared_world();
    goals = earlier->goals;
  } else if (!definition.objects().empty()) {
    world = World::Create(role->role, FromMessage(definition.objects()));
    SUREFOOT_TRY(WithReason(v1::ERROR_REASON_INVALID_REQUEST, world.status()));
  }
  if (!goals && !definition.goals().empty()) {
    CheckedGoals checked =
        CheckGoals(definition.goals(), role->role->vocabulary, (*world)->objects());
    if (!checked.diagnostics.empty()) {
      return Error(v1::ERROR_REASON_INVALID_ROLE, ToString(checked.diagnostics.front()));
    }
    goals = std::make_shared<const std::vector<Goal>>(std::move(checked.goals));
  }
  head.role_version = role->stored.version();
  head.role_etag = role->stored.etag();
  const size_t bytes = GuessBytes(*role->role, definition);
  return Instance{.head = std::move(head),
                  .role = std::move(role),
                  .definition = std::move(definition),
                  .goals = std::move(goals),
                  .state = State(*world),
                  .bytes = bytes};
}

absl::StatusOr<Instance> Instance::Load(Database& database, RoleCatalog& roles, InstanceHead head,
                                        const Instance* earlier) {
  const int64_t id = head.id;
  absl::StatusOr<std::shared_ptr<const RoleVersion>> role =
      roles.Current(head.role, head.role_etag);
  SUREFOOT_TRY(role.status());
  absl::StatusOr<v1::Instance> definition = v1::Instance();
  if (head.has_definition) definition = ReadDefinition(database, id);
  SUREFOOT_TRY(definition.status());
  absl::StatusOr<std::vector<KeptDoubt>> doubts = std::vector<KeptDoubt>();
  if (head.has_doubts) doubts = ReadDoubts(database, id);
  SUREFOOT_TRY(doubts.status());
  // Last, so that a doubt which another server settles meanwhile is not gone without its values.
  const absl::StatusOr<std::vector<NamedValue>> values = ReadValues(database, id);
  SUREFOOT_TRY(values.status());

  absl::StatusOr<Instance> instance =
      Create(std::move(head), *std::move(role), *std::move(definition), earlier);
  SUREFOOT_TRY(instance.status());
  for (const NamedValue& value : *values) instance->Set(value);
  instance->doubts = *std::move(doubts);
  return instance;
}

absl::StatusOr<std::optional<Instance>> Instance::WithObjects(const ObjectsMap& objects) const {
  if (objects.empty()) return std::nullopt;
  v1::Instance extended = definition;
  bool adds = false;
  for (const auto& [type, added] : objects) {
    if (added.names().empty()) continue;
    v1::Objects& all = (*extended.mutable_objects())[type];
    absl::flat_hash_set<std::string> known(all.names().begin(), all.names().end());
    for (const std::string& name : added.names()) {
      if (!known.insert(name).second) continue;
      all.add_names(name);
      adds = true;
    }
  }
  if (!adds) return std::nullopt;
  absl::StatusOr<Instance> instance = Create(head, role, std::move(extended));
  SUREFOOT_TRY(instance.status());
  state.ForEach(
      [&](Slot slot, const Value& value) { instance->Set({world().SlotName(slot), value}); });
  instance->doubts = doubts;
  return *std::move(instance);
}

InstanceWrite Instance::NextWrite() const {
  InstanceWrite write{.head = head};
  ++write.head.revision;
  return write;
}

void Instance::Apply(const InstanceWrite& write) {
  head = write.head;
  for (const NamedValue& value : write.values) Set(value);
  if (!write.run) return;
  if (const auto& gone = write.run->forget_doubt) {
    std::erase_if(doubts, [&](const KeptDoubt& old) { return SameStep(old.doubt, *gone); });
  }
  if (const auto& kept = write.run->keep_doubt) {
    std::erase_if(doubts, [&](const KeptDoubt& old) { return SameStep(old.doubt, kept->doubt); });
    doubts.push_back(*kept);
  }
}

void Instance::Set(const NamedValue& value) {
  std::optional<Change> change = Locate(value, world());
  if (!change) return;
  const size_t values_before = state.size();
  const size_t text_before = TextBytes(state.Get(change->slot));
  bytes += TextBytes(change->value);
  state.Set(change->slot, std::move(change->value));
  bytes += kBytesPerValue * (state.size() - values_before);
  bytes -= std::min(bytes, text_before);
}

absl::Status CheckSize(const InstanceWrite& write, const std::optional<Instance>& instance) {
  constexpr size_t kMaxNameBytes = 2'000;  // PostgreSQL's index rows end at 2,704.
  constexpr size_t kMaxMiB = 64;
  size_t bytes = instance ? instance->bytes : 0;
  for (const NamedValue& value : write.values) {
    if (value.name.size() > kMaxNameBytes) {
      return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                   absl::StrCat(Quoted(value.name), " is longer than ", kMaxNameBytes, " bytes"));
    }
    bytes += kBytesPerValue + TextBytes(value.value);
  }
  if (bytes <= kMaxMiB << 20 || !instance) return absl::OkStatus();
  // Only now is it worth finding out how much the write replaces.
  for (const NamedValue& value : write.values) {
    const absl::StatusOr<Slot> slot = instance->world().FindSlot(value.name);
    if (!slot.ok()) continue;
    const State& state = instance->state;
    if (state.Has(*slot)) bytes -= std::min(bytes, kBytesPerValue + TextBytes(state.Get(*slot)));
  }
  if (bytes <= std::max(instance->bytes, kMaxMiB << 20)) return absl::OkStatus();
  return Error(
      v1::ERROR_REASON_LIMIT_EXCEEDED,
      absl::StrCat("the state of `", write.head.name, "` would grow past ", kMaxMiB, " MiB"));
}

size_t Instance::CountOwnObjects() const {
  size_t count = 0;
  for (const auto& [type, objects] : definition.objects()) count += objects.names_size();
  return count;
}

std::string EtagOf(const InstanceHead& head) {
  return absl::StrCat(absl::Hex(head.id), ".", head.role_version, ".", head.state_revision);
}

std::optional<Change> Locate(const NamedValue& value, const World& world) {
  const absl::StatusOr<Slot> slot = world.FindSlot(value.name);
  if (!slot.ok()) return std::nullopt;
  return Change{*slot, world.Fit(*slot, value.value).value_or(Value())};
}

void AddChanges(const Changes& changes, const World& world, InstanceWrite& write) {
  if (!changes.empty()) ++write.head.state_revision;
  for (const auto& [slot, value] : changes) write.values.push_back({world.SlotName(slot), value});
}

std::vector<NamedValue> Differences(const State& before, const State& now) {
  const auto counterpart = [](Slot slot, const World& from, const World& to) {
    return &from == &to ? absl::StatusOr<Slot>(slot) : to.FindSlot(from.SlotName(slot));
  };
  std::vector<NamedValue> differences;
  now.ForEach([&](Slot slot, const Value& value) {
    const absl::StatusOr<Slot> old = counterpart(slot, now.world(), before.world());
    if (!old.ok() || before.Get(*old) != value) {
      differences.push_back({now.world().SlotName(slot), value});
    }
  });
  // Entries that are no longer set have gone back to their variable's initial value.
  before.ForEachEntry([&](Slot old, const Value& value) {
    const absl::StatusOr<Slot> slot = counterpart(old, before.world(), now.world());
    if (slot.ok() && !now.Has(*slot) && now.Get(*slot) != value) {
      differences.push_back({now.world().SlotName(*slot), now.Get(*slot)});
    }
  });
  return differences;
}

absl::StatusOr<InstanceWrite> EndStoredRun(Database& database, const Instance& instance,
                                           v1::Failure failure, const std::string& message) {
  absl::StatusOr<std::optional<v1::Run>> run = ReadRunHeader(database, instance.head.run_id);
  SUREFOOT_TRY(run.status());
  const absl::StatusOr<int> plans = CountPlans(database, instance.head.run_id);
  SUREFOOT_TRY(plans.status());
  InstanceWrite write = instance.NextWrite();
  write.run_id = std::exchange(write.head.run_id, "");
  write.live_run_changed = true;
  write.head.dispatch = nullptr;
  write.run = EndAbandonedRun(std::move(*run).value_or(v1::Run()), *plans,
                              instance.head.dispatch.get(), failure, message, absl::Now());
  return write;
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
