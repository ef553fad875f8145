#include "server/store/run_table.h"

#include <algorithm>

#include "planner/runs/history.h"
#include "server/store/columns.h"

#define WITHOUT_DOUBTS \
  "NOT EXISTS (SELECT 1 FROM doubts d WHERE d.instance = runs.instance AND d.run = runs.id) "

namespace surefoot::server {
namespace {

// Values of run_entries.kind.
constexpr int64_t kPlanEntry = 0;
constexpr int64_t kStepEntry = 1;
constexpr int64_t kFinalStateEntry = 2;

void WriteEntry(Database& database, const std::string& run_id, int64_t kind, int64_t number,
                const google::protobuf::MessageLite& record) {
  database.Execute(R"(INSERT INTO run_entries VALUES ($1, $2, $3, $4)
                      ON CONFLICT (run, kind, number) DO UPDATE SET record = $4)",
                   {run_id, kind, number, Bytes{record.SerializeAsString()}});
}

template <typename Message>
absl::StatusOr<std::optional<Message>> ReadOne(Database& database, const char* sql,
                                               SqlValues values) {
  std::optional<Message> message;
  MessageReader reader;
  SUREFOOT_TRY(
      database.Query(sql, values, [&](const Row& row) { reader.Read(row, 0, message.emplace()); }));
  SUREFOOT_TRY(reader.status());
  return message;
}

}  // namespace

void WriteRunRecords(Database& database, int64_t instance, const std::string& run_id,
                     const RunRecords& records, absl::Time now) {
  const int64_t now_ms = absl::ToUnixMillis(now);
  if (const auto& header = records.header) {
    database.Execute(R"(INSERT INTO runs VALUES ($1, $2, $3, $4, $5)
                        ON CONFLICT (id) DO UPDATE SET idle_since = $4, record = $5)",
                     {run_id, instance, NullIfEmpty(header->request_id()),
                      header->has_end_time() ? SqlValue(now_ms) : SqlValue(nullptr),
                      Bytes{header->SerializeAsString()}});
    // A run may give up its request id as it ends. Assigning the same id again would cost a page.
    if (header->has_end_time() && header->request_id().empty()) {
      database.Execute("UPDATE runs SET request_id = NULL WHERE id = $1 AND request_id IS NOT NULL",
                       {run_id});
    }
  }
  if (records.final_state) WriteEntry(database, run_id, kFinalStateEntry, 0, *records.final_state);
  if (records.plan) WriteEntry(database, run_id, kPlanEntry, records.plan_index, *records.plan);
  for (const v1::StepResult& step : records.steps) {
    WriteEntry(database, run_id, kStepEntry, step.step(), step);
    // Retention starts over, so that a late resolution can still be repeated.
    if (step.resolved()) {
      database.Execute("UPDATE runs SET idle_since = $2 WHERE id = $1", {run_id, now_ms});
    }
  }
}

absl::StatusOr<std::optional<v1::Run>> ReadRunHeader(Database& database, const std::string& id) {
  return ReadOne<v1::Run>(database, "SELECT record FROM runs WHERE id = $1", {id});
}

absl::StatusOr<std::optional<v1::Run>> ReadRun(Database& database, const std::string& id,
                                               RunDetail detail) {
  absl::StatusOr<std::optional<v1::Run>> found = ReadRunHeader(database, id);
  if (!found.ok() || !found->has_value()) return found;
  v1::Run& run = **found;
  MessageReader reader;
  size_t bytes = 0;
  const auto read = [&](const Row& row) {
    const bool whole = (bytes += row.View(1).size()) <= detail.bytes;
    if (row.Int(0) == kPlanEntry) {
      v1::Plan& plan = *run.add_plans();
      if (whole) reader.Read(row, 1, plan);
    } else if (row.Int(0) == kStepEntry) {
      v1::StepResult step;
      reader.Read(row, 1, step);
      const bool kept = whole || step.status() == v1::STEP_STATUS_IN_DOUBT;
      *run.add_steps() = kept ? std::move(step) : Brief(step);
    } else if (run.has_result()) {
      v1::RunResult final_state;
      reader.Read(row, 1, final_state);
      run.mutable_result()->mutable_state()->swap(*final_state.mutable_state());
    }
  };
  SUREFOOT_TRY(database.Query(
      "SELECT kind, record FROM run_entries WHERE run = $1 AND kind <= $2 ORDER BY kind, number",
      {id, detail.final_state ? kFinalStateEntry : kStepEntry}, read));
  SUREFOOT_TRY(reader.status());
  return found;
}

absl::StatusOr<int> CountPlans(Database& database, const std::string& run_id) {
  int plans = 0;
  SUREFOOT_TRY(database.Query("SELECT count(*) FROM run_entries WHERE run = $1 AND kind = $2",
                              {run_id, kPlanEntry},
                              [&](const Row& row) { plans = static_cast<int>(row.Int(0)); }));
  return plans;
}

absl::StatusOr<std::optional<v1::StepResult>> ReadStep(Database& database,
                                                       const std::string& run_id, int step) {
  return ReadOne<v1::StepResult>(
      database, "SELECT record FROM run_entries WHERE run = $1 AND kind = $2 AND number = $3",
      {run_id, kStepEntry, int64_t{step}});
}

absl::StatusOr<std::string> FindRunByRequest(Database& database, int64_t instance,
                                             const std::string& request_id) {
  std::string id;
  SUREFOOT_TRY(database.Query("SELECT id FROM runs WHERE instance = $1 AND request_id = $2",
                              {instance, request_id}, [&](const Row& row) { id = row.String(0); }));
  return id;
}

absl::StatusOr<std::vector<v1::Run>> ListRunHeaders(Database& database, int64_t instance,
                                                    const std::string& before, int64_t limit) {
  const std::string bound = before.empty() ? "~" : before;  // Sorts after every id.
  std::vector<v1::Run> runs;
  MessageReader reader;
  const auto read = [&](const Row& row) { reader.Read(row, 0, runs.emplace_back()); };
  SUREFOOT_TRY(
      instance == 0
          ? database.Query("SELECT record FROM runs WHERE id < $1 ORDER BY id DESC LIMIT $2",
                           {bound, limit}, read)
          : database.Query(
                "SELECT record FROM runs WHERE instance = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
                {instance, bound, limit}, read));
  SUREFOOT_TRY(reader.status());
  return runs;
}

absl::StatusOr<int64_t> DeleteOldRuns(Database& database, absl::Time now, absl::Duration retention,
                                      int64_t limit) {
  std::vector<std::string> ids;
  const auto collect = [&](const Row& row) { ids.push_back(row.String(0)); };
  SUREFOOT_TRY(database.Query(
      "SELECT id FROM runs WHERE idle_since < $1 AND request_id IS NULL AND " WITHOUT_DOUBTS
      "ORDER BY idle_since LIMIT $2",
      {absl::ToUnixMillis(now - retention), limit}, collect));
  SUREFOOT_TRY(database.Query(
      "SELECT id FROM runs WHERE idle_since < $1 AND request_id IS NOT NULL "
      "AND " WITHOUT_DOUBTS "ORDER BY idle_since LIMIT $2",
      {absl::ToUnixMillis(now - std::max(retention, kLeastRequestMemory)), limit - std::ssize(ids)},
      collect));
  if (ids.empty()) return 0;

  const int64_t count = std::ssize(ids);
  database.Begin(Database::Lock::kShared);
  EraseRuns(database, std::move(ids));
  SUREFOOT_TRY(database.Commit());
  return count;
}

void EraseRuns(Database& database, std::vector<std::string> ids) {
  std::ranges::sort(ids);
  for (const std::string& id : ids) {
    database.Execute("DELETE FROM run_entries WHERE run = $1", {id});
    database.Execute("DELETE FROM runs WHERE id = $1", {id});
  }
}

}  // namespace surefoot::server
