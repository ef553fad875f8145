#include "server/instances/edit.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "planner/base/assert.h"
#include "planner/base/error.h"
#include "planner/runs/remembering.h"
#include "planner/runs/removal.h"

namespace surefoot::server {
namespace {

// Of an instance's values, of the names of its entries, and of its objects and goals.
constexpr size_t kMaxMiB = 64;

// Without repetitions, and without the objects that the world has. An error is left for it to find.
ObjectsMap NewObjects(const ObjectsMap& objects, const World& world) {
  const auto& types = world.role().vocabulary.type_ids;
  ObjectsMap fresh;
  for (const auto& [type, given] : objects) {
    const auto type_id = types.find(type);
    if (type_id == types.end()) return objects;
    absl::flat_hash_set<absl::string_view> seen;
    for (const std::string& name : given.names()) {
      const ObjectId known = world.objects().Find(name);
      if (known != kNoObject && world.objects().TypeOf(known) == type_id->second) continue;
      if (seen.insert(name).second) fresh[type].add_names(name);
    }
  }
  return fresh;
}

void EraseDoubt(std::vector<KeptDoubt>& doubts, const v1::Doubt& gone) {
  std::erase_if(doubts, [&](const KeptDoubt& kept) {
    return kept.doubt.run_id() == gone.run_id() && kept.doubt.step() == gone.step();
  });
}

}  // namespace

Edit::Edit(const Instance& base, InstanceWrite::Kind kind)
    : next_(std::make_shared<Instance>(base)),
      write_(std::make_unique<InstanceWrite>()),
      definition_before_(base.definition.get()),
      memory_before_(base.memory),
      bytes_before_(StateBytes(base.state)),
      name_bytes_before_(base.name_bytes) {
  ++next_->head.revision;
  write_->kind = kind;
}

absl::Status Edit::Define(DefinitionPart part) {
  SUREFOOT_TRY(next_->Define({&part, 1}));
  if (next_->head.definition_bytes > kMaxMiB << 20) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("the names of the objects of `", next_->head.name,
                              "` would grow past ", kMaxMiB, " MiB"));
  }
  NoteDefinitionChange();
  return absl::OkStatus();
}

absl::Status Edit::AddObjects(const ObjectsMap& objects) {
  const ObjectsMap fresh = NewObjects(objects, next_->world());
  if (fresh.empty()) return absl::OkStatus();
  const Definition definition = next_->definition ? *next_->definition : Definition();
  SUREFOOT_TRY(Define(definition.PartAdding(fresh)));
  NoteStateChange();
  return absl::OkStatus();
}

absl::Status Edit::RemoveObjects(std::span<const std::string> names) {
  const v1::Doubt* const out = next_->head.dispatch.get();
  SUREFOOT_ASSIGN_OR_RETURN(
      Removal removal, surefoot::RemoveObjects(names, {.state = next_->state,
                                                       .memory = next_->memory,
                                                       .goals = next_->own_or_role_goals(),
                                                       .doubts = next_->doubts(),
                                                       .steps_out = {&out, out ? size_t{1} : 0}}));
  if (removal.objects.empty()) return absl::OkStatus();
  next_->state = std::move(removal.state);
  next_->memory = std::move(removal.memory);
  for (const Slot slot : removal.entries) {
    next_->name_bytes -= erased_.emplace_back(next_->world().SlotName(slot)).size();
  }
  std::erase_if(values_,
                [&](const NamedValue& value) { return !next_->world().TryFindSlot(value.name); });
  if (!removal.doubts.empty()) {
    std::vector<KeptDoubt> doubts(next_->doubts().begin(), next_->doubts().end());
    for (const v1::Doubt& gone : removal.doubts) EraseDoubt(doubts, gone);
    next_->kept_doubts = std::make_shared<const std::vector<KeptDoubt>>(std::move(doubts));
    write_->forgotten_doubts = std::move(removal.doubts);
  }
  auto definition = std::make_shared<Definition>(*next_->definition);
  definition->Remove(removal.objects);
  next_->head.definition_bytes = definition->stored_bytes();
  next_->definition = std::move(definition);
  NoteDefinitionChange();
  NoteStateChange();
  next_->head.last_removal = next_->head.state_revision;
  CloseHolesIfMany();
  return absl::OkStatus();
}

// It takes as long as there are objects, so it waits for as many holes. A live run would have to
// translate every value from then on, so for its sake it waits for more.
void Edit::CloseHolesIfMany() {
  constexpr size_t kHolesDuringRun = 1'000;
  const ObjectTable& objects = next_->world().objects();
  const size_t slack = next_->head.run_id.empty() ? 0 : kHolesDuringRun;
  if (objects.hole_count() <= objects.added_count() + slack) return;
  absl::StatusOr<State> renumbered = next_->state.Renumbered();
  if (!renumbered.ok()) return;  // It is as good with its holes.
  next_->state = *std::move(renumbered);
  ++next_->numbering;
}

void Edit::SetValues(const Changes& changes, const World& world) {
  const size_t first = values_.size();
  NameValues(changes, world);
  if (&world == &next_->world()) {
    next_->state.Apply(changes);
  } else {
    for (const NamedValue& value : std::span(values_).subspan(first)) next_->Set(value);
  }
  if (!changes.empty()) Reconcile(next_->state, next_->own_or_role_goals(), next_->memory);
}

void Edit::AddRecords(const std::string& run_id, RunRecords&& records) {
  if (!records.forget_doubts.empty() || !records.keep_doubts.empty()) {
    std::vector<KeptDoubt> doubts(next_->doubts().begin(), next_->doubts().end());
    for (const v1::Doubt& gone : records.forget_doubts) EraseDoubt(doubts, gone);
    for (const KeptDoubt& kept : records.keep_doubts) {
      EraseDoubt(doubts, kept.doubt);
      doubts.push_back(kept);
    }
    next_->kept_doubts = std::make_shared<const std::vector<KeptDoubt>>(std::move(doubts));
  }
  write_->run.emplace(run_id, std::move(records));
}

void Edit::AddTransition(Transition& transition, const World& world, const std::string& owner) {
  const Run& run = transition.run;
  const std::string& run_id = run.spec->header.id();
  InstanceHead& head = next_->head;
  SUREFOOT_ASSERT(head.run_id.empty() || head.run_id == run_id);
  if (transition.ending) {
    write_->live_run_changed = !head.run_id.empty();
    head.run_id.clear();
    head.run_cancelled = false;
  } else if (head.run_id != run_id) {
    write_->live_run_changed = true;
    head.run_id = run_id;
    head.run_owner = owner;
  }
  // A run has one body out at most, which is what a head has room for.
  SUREFOOT_ASSERT(run.steps_out.size() <= 1);
  head.dispatch = nullptr;
  for (const auto& [step, dispatch] : run.steps_out) head.dispatch = {dispatch, &dispatch->record};

  if (transition.memory) next_->memory = *transition.memory;
  if (transition.state && &world == &next_->world()) {
    NameValues(transition.changes, world);
    next_->state = *std::exchange(transition.state, std::nullopt);
  } else {
    SetValues(transition.changes, world);
  }
  AddRecords(run_id, *std::move(transition.records));
}

void Edit::AddResolution(const std::string& run_id, Resolved& resolved) {
  SUREFOOT_ASSERT(resolved.records.has_value());
  next_->memory = resolved.memory;
  SetValues(resolved.state, next_->world());
  AddRecords(run_id, std::move(resolved.records).value_or(RunRecords()));
}

void Edit::Retry() { TakeBackSetbacks(next_->memory); }

void Edit::SetStanding(StandingPtr standing) {
  write_->standing_changed |= standing != next_->head.standing;
  next_->head.standing = std::move(standing);
}

void Edit::RequestCancellation() {
  next_->head.run_cancelled = true;
  write_->live_run_changed = true;
}

absl::StatusOr<Decision> Edit::Finish() && {
  constexpr size_t kMaxNameBytes = 2'000;  // PostgreSQL's index rows end at 2,704.
  for (const NamedValue& value : values_) {
    if (value.name.size() > kMaxNameBytes) {
      return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                   absl::StrCat(Quoted(value.name), " is longer than ", kMaxNameBytes, " bytes"));
    }
  }
  if (StateBytes(next_->state) > std::max(bytes_before_, kMaxMiB << 20)) {
    return Error(
        v1::ERROR_REASON_LIMIT_EXCEEDED,
        absl::StrCat("the state of `", next_->head.name, "` would grow past ", kMaxMiB, " MiB"));
  }
  if (next_->name_bytes > std::max(name_bytes_before_, kMaxMiB << 20)) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("the names of the entries of `", next_->head.name,
                              "` would grow past ", kMaxMiB, " MiB"));
  }
  // A status that rests on an old version of the role could miss the new one's wake-up.
  if (write_->standing_changed) write_->any_role_version = false;
  write_->retention = next_->world().role().retention;
  write_->memory = next_->memory.ChangesSince(memory_before_);
  write_->head = {next_, &next_->head};
  write_->values = PackedValues(std::move(values_), std::move(erased_));
  if (write_->kind == InstanceWrite::Kind::kDelete) next_.reset();
  return Decision{.write = std::move(write_), .next = std::move(next_)};
}

void Edit::NoteStateChange() {
  if (!changes_state_) ++next_->head.state_revision;
  changes_state_ = true;
}

void Edit::NoteDefinitionChange() {
  next_->head.definition_revision = next_->head.revision;
  write_->definition =
      next_->definition->ChangeSince(definition_before_ ? *definition_before_ : Definition());
}

void Edit::NameValues(const Changes& changes, const World& world) {
  if (!changes.empty()) NoteStateChange();
  const bool same_world = &world == &next_->world();
  for (const auto& [slot, value] : changes) {
    values_.push_back({world.SlotName(slot), value});
    if (same_world) next_->CountWrite(slot, values_.back());
  }
}

}  // namespace surefoot::server
