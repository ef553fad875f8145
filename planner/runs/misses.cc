#include "planner/runs/misses.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/runs/calls.h"
#include "planner/runs/history.h"

namespace surefoot {
namespace {

constexpr size_t kMaxMissBytes = 512;
constexpr double kMostBackoffFactor = 100;
constexpr double kMostJitter = 0.2;

using RecordChange = absl::FunctionRef<void(v1::CallRecord&)>;

const Memory::Entry* FindCallRecord(const Call& call, const World& world, const Memory& memory) {
  for (const Memory::Entry& entry : memory.entries()) {
    if (entry.record->has_call() && NamesCall(entry.record->call(), call, world)) return &entry;
  }
  return nullptr;
}

bool HasServed(const v1::CallRecord& record) {
  return record.misses() == 0 && !record.given_up() && record.backoffs() == 0 &&
         !record.has_backoff_end_time() && !record.has_cooldown_end_time();
}

void ChangeRecord(const Memory::Entry& entry, Memory& memory, RecordChange change) {
  v1::MemoryEntry next = *entry.record;
  change(*next.mutable_call());
  if (HasServed(next.call())) return memory.Erase(entry.number);
  memory.Replace(entry.number, std::move(next));
}

void ChangeRecordOf(const Call& call, const World& world, Memory& memory, RecordChange change) {
  if (const Memory::Entry* const entry = FindCallRecord(call, world, memory)) {
    return ChangeRecord(*entry, memory, change);
  }
  v1::MemoryEntry fresh;
  WriteCall(call, world, *fresh.mutable_call());
  change(*fresh.mutable_call());
  memory.Add(std::move(fresh));
}

// From 0 to 1. The machine has no source of chance, so it is drawn from the call and the time.
double Jitter(const v1::CallRecord& record, absl::Time now) {
  constexpr size_t kSteps = 1'024;
  const size_t hash = std::hash<std::string>()(absl::StrCat(CallText(record), ToUnixNanos(now)));
  return static_cast<double>(hash % kSteps) / kSteps;
}

}  // namespace

void OwnMisses::Count(const Miss& miss, const Role& role) {
  const Call& call = miss.call;
  if (std::ranges::find(given_up_, call) != given_up_.end()) return;
  missed_.push_back(call);
  if (miss.give_up || std::ranges::count(missed_, call) >= role.actions[call.action].max_attempts) {
    std::erase(missed_, call);
    given_up_.push_back(call);
  }
}

void OwnMisses::ForgetRemoved(const World& world) {
  const auto is_gone = [&](const Call& call) {
    return world.objects().AnyIsRemoved(call.arguments);
  };
  std::erase_if(missed_, is_gone);
  std::erase_if(given_up_, is_gone);
}

void CountSharedMiss(const Miss& miss, const World& world, Memory& memory) {
  const int max_attempts = world.role().actions[miss.call.action].max_attempts;
  ChangeRecordOf(miss.call, world, memory, [&](v1::CallRecord& record) {
    record.set_misses(record.misses() + 1);
    record.set_last_miss(Clipped(miss.reason, kMaxMissBytes));
    if (miss.give_up || record.misses() >= max_attempts) record.set_given_up(true);
  });
}

std::vector<Call> SharedGiveUps(const World& world, const Memory& memory) {
  std::vector<Call> calls;
  for (const auto& [number, record] : memory.entries()) {
    if (!record->call().given_up()) continue;
    if (std::optional<Call> call = TryFindCall(record->call(), world)) {
      calls.push_back(*std::move(call));
    }
  }
  return calls;
}

std::string LastMissOf(const Call& call, const World& world, const Memory& memory) {
  const Memory::Entry* const entry = FindCallRecord(call, world, memory);
  return entry == nullptr ? "" : entry->record->call().last_miss();
}

void ClearMisses(const Call& call, const World& world, Memory& memory) {
  const Memory::Entry* const entry = FindCallRecord(call, world, memory);
  if (entry == nullptr) return;
  ChangeRecord(*entry, memory, [](v1::CallRecord& record) {
    record.clear_misses();
    record.clear_backoffs();
    record.clear_backoff_end_time();
    if (!record.given_up()) record.clear_last_miss();
  });
}

void TakeBackGiveUps(Memory& memory) {
  const Memory before = memory;
  for (const Memory::Entry& entry : before.entries()) {
    if (entry.record->call().misses() == 0 && !entry.record->call().given_up()) continue;
    ChangeRecord(entry, memory, [](v1::CallRecord& record) {
      record.clear_misses();
      record.clear_given_up();
    });
  }
}

void StartBackoff(const Miss& miss, const World& world, absl::Time now, Memory& memory) {
  const absl::Duration backoff = world.role().actions[miss.call.action].backoff;
  if (backoff == absl::ZeroDuration()) return;
  ChangeRecordOf(miss.call, world, memory, [&](v1::CallRecord& record) {
    const double factor = std::min(std::exp2(record.backoffs()), kMostBackoffFactor);
    const absl::Duration pause = backoff * factor * (1 - kMostJitter * Jitter(record, now));
    WriteTime(now + pause, *record.mutable_backoff_end_time());
    record.set_backoffs(record.backoffs() + 1);
    record.set_last_miss(Clipped(miss.reason, kMaxMissBytes));
  });
}

void StartCooldown(const Call& call, const World& world, absl::Time now, Memory& memory) {
  const absl::Duration cooldown = world.role().actions[call.action].cooldown;
  if (cooldown == absl::ZeroDuration()) return;
  ChangeRecordOf(call, world, memory, [&](v1::CallRecord& record) {
    WriteTime(now + cooldown, *record.mutable_cooldown_end_time());
  });
}

std::optional<absl::Time> PausedUntil(const Call& call, const World& world, absl::Time now,
                                      const Memory& memory) {
  const Memory::Entry* const entry = FindCallRecord(call, world, memory);
  if (entry == nullptr) return std::nullopt;
  const v1::CallRecord& record = entry->record->call();
  const absl::Time end =
      std::max(ReadTime(record.backoff_end_time()), ReadTime(record.cooldown_end_time()));
  return end > now ? std::optional(end) : std::nullopt;
}

void ExpirePauses(absl::Time now, Memory& memory) {
  const Memory before = memory;
  for (const Memory::Entry& entry : before.entries()) {
    const v1::CallRecord& call = entry.record->call();
    const bool retries = call.has_backoff_end_time() && ReadTime(call.backoff_end_time()) <= now;
    const bool cool = call.has_cooldown_end_time() && ReadTime(call.cooldown_end_time()) <= now;
    if (!retries && !cool) continue;
    ChangeRecord(entry, memory, [&](v1::CallRecord& record) {
      if (retries) record.clear_backoff_end_time();
      if (cool) record.clear_cooldown_end_time();
    });
  }
}

}  // namespace surefoot
