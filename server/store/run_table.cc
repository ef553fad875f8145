#include "server/store/run_table.h"

#include <algorithm>
#include <array>
#include <span>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "planner/runs/history.h"
#include "server/store/columns.h"
#include "server/store/run_list.h"

#define OF_EXISTING_INSTANCE "(SELECT count(*) FROM heads WHERE instance = runs.instance) > 0 "
// A run's id, and the numbers of its last plan, step and later part of its final state.
#define SELECT_RUN_SIZES                                                                \
  "SELECT id, (SELECT max(number) FROM run_entries WHERE run = runs.id AND kind = 0), " \
  "  (SELECT max(number) FROM run_entries WHERE run = runs.id AND kind = 1), "          \
  "  (SELECT max(number) FROM run_entries WHERE run = runs.id AND kind = 3) FROM runs "
#define WITHOUT_DOUBTS \
  "NOT EXISTS (SELECT 1 FROM doubts d WHERE d.instance = runs.instance AND d.run = runs.id) "

namespace surefoot::server {
namespace {

// Values of run_entries.kind.
constexpr int64_t kPlanEntry = 0;
constexpr int64_t kStepEntry = 1;
constexpr int64_t kFinalStateEntry = 2;  // Its number says how many later parts it has.
constexpr int64_t kLaterPartEntry = 3;

// Cuts a message between its fields, so that each part is a message too.
std::vector<std::string> InParts(const std::string& message) {
  constexpr int kPartBytes = 256 << 10;
  std::vector<std::string> parts;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                               static_cast<int>(message.size()));
  int start = 0;
  while (google::protobuf::internal::WireFormatLite::SkipField(&input, input.ReadTag())) {
    const int end = input.CurrentPosition();
    if (end - start < kPartBytes || end == std::ssize(message)) continue;
    parts.push_back(message.substr(start, end - start));
    start = end;
  }
  parts.push_back(message.substr(start));
  return parts;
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

// Collects runs to delete, from rows of SELECT_RUN_SIZES, until it has one transaction's worth.
class RunPortion {
 public:
  static constexpr int64_t kMaxRuns = 100;

  void Offer(const Row& row) {
    double share = 0;
    for (int column = 1; const Kind& kind : kKinds) {
      const int64_t last = row.Int(column++);
      if (last > kind.most && !tail_) tail_ = {row.String(0), kind.entry, last - kind.most};
      share += static_cast<double>(last) / static_cast<double>(kind.most);
    }
    full_ |= !ids_.empty() && shares_ + share > kMaxShares;
    if (full_) return;
    ids_.push_back(row.String(0));
    shares_ += share;
    full_ = std::ssize(ids_) == kMaxRuns;
  }

  absl::StatusOr<Progress> Delete(Database& database) {
    if (ids_.empty()) return Progress::kAll;
    if (tail_) return DeleteTail(database, *tail_);
    std::ranges::sort(ids_);  // So that servers which delete the same runs cannot deadlock.
    database.Begin(Database::Lock::kShared);
    for (const std::string& id : ids_) {
      database.Execute("DELETE FROM run_entries WHERE run = $1", {id});
      database.Execute("DELETE FROM runs WHERE id = $1", {id});
    }
    SUREFOOT_TRY(database.Commit());
    return full_ ? Progress::kSome : Progress::kAll;
  }

 private:
  // A run with more than `most` entries of a kind is first shortened, by so many at a time.
  struct Kind {
    int64_t entry;
    int64_t most;
  };
  static constexpr std::array<Kind, 3> kKinds = {
      {{kPlanEntry, 32}, {kStepEntry, 256}, {kLaterPartEntry, 4}}};
  static constexpr double kMaxShares = 8;  // A share is the `most` of one kind.

  struct Tail {
    std::string run;
    int64_t kind = 0;
    int64_t after = 0;
  };

  static absl::StatusOr<Progress> DeleteTail(Database& database, const Tail& tail) {
    database.Begin(Database::Lock::kShared);
    database.Execute("DELETE FROM run_entries WHERE run = $1 AND kind = $2 AND number > $3",
                     {tail.run, tail.kind, tail.after});
    SUREFOOT_TRY(database.Commit());
    return Progress::kSome;
  }

  std::optional<Tail> tail_;
  std::vector<std::string> ids_;
  double shares_ = 0;
  bool full_ = false;
};

}  // namespace

RunWrite::RunWrite(std::string run_id, RunRecords&& records)
    : run_id_(std::move(run_id)), records_(std::move(records)) {
  if (records_.final_state) {
    std::vector<std::string> parts = InParts(records_.final_state->SerializeAsString());
    entries_.push_back({kFinalStateEntry, std::ssize(parts) - 1, std::move(parts.front())});
    for (int64_t i = 1; i < std::ssize(parts); ++i) {
      later_parts_.push_back({kLaterPartEntry, i, std::move(parts[i])});
    }
    records_.final_state.reset();
  }
  if (records_.plan) {
    entries_.push_back({kPlanEntry, records_.plan_index, records_.plan->SerializeAsString()});
    records_.plan.reset();
  }
  for (const v1::StepResult& step : records_.steps) {
    entries_.push_back({kStepEntry, step.step(), step.SerializeAsString()});
  }
}

size_t RunWrite::bytes() const {
  size_t bytes = 0;
  for (const Entry& entry : entries_) bytes += entry.record.size();
  return bytes;
}

absl::StatusOr<Progress> RunWrite::SendPartAhead(Database& database) const {
  if (!has_parts_to_send_ahead()) return Progress::kAll;
  database.Begin(Database::Lock::kShared);
  WriteEntry(database, later_parts_[parts_sent_]);
  SUREFOOT_TRY(database.Commit());
  ++parts_sent_;
  return Progress::kSome;
}

void RunWrite::WriteEntry(Database& database, const Entry& entry) const {
  database.Execute(R"(INSERT INTO run_entries VALUES ($1, $2, $3, $4)
                      ON CONFLICT (run, kind, number) DO UPDATE SET record = $4)",
                   {run_id_, entry.kind, entry.number, Bytes{entry.record}});
}

void RunWrite::Write(Database& database, InstanceId instance, absl::Time now,
                     std::optional<absl::Duration> retention) const {
  const int64_t now_ms = absl::ToUnixMillis(now);
  if (const auto& header = records_.header) {
    if (retention && !header->request_id().empty()) {
      retention = std::max(*retention, kLeastRequestMemory);
    }
    const v1::Failure failure = header->result().failure();
    database.Execute(R"(INSERT INTO runs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
                        ON CONFLICT (id) DO UPDATE SET idle_since = $4, record = $5, failure = $8)",
                     {run_id_, instance, NullIfEmpty(header->request_id()),
                      header->has_end_time() ? SqlValue(now_ms) : SqlValue(nullptr),
                      Bytes{header->SerializeAsString()}, header->role(), header->role_version(),
                      failure == v1::FAILURE_UNSPECIFIED ? SqlValue(nullptr) : FailureBit(failure),
                      retention ? SqlValue(absl::ToInt64Milliseconds(*retention)) : nullptr});
    // A run may give up its request id as it ends. Assigning the same id again would cost a page.
    if (header->has_end_time() && header->request_id().empty()) {
      database.Execute("UPDATE runs SET request_id = NULL WHERE id = $1 AND request_id IS NOT NULL",
                       {run_id_});
    }
  }
  for (const Entry& entry : entries_) WriteEntry(database, entry);
  for (const Entry& part : std::span(later_parts_).subspan(parts_sent_)) WriteEntry(database, part);
  // Retention starts over, so that a late resolution can still be repeated.
  if (std::ranges::any_of(records_.steps, &v1::StepResult::resolved)) {
    database.Execute("UPDATE runs SET idle_since = $2 WHERE id = $1", {run_id_, now_ms});
  }
}

absl::StatusOr<std::optional<v1::Run>> ReadRunHeader(Database& database, const std::string& id) {
  return ReadOne<v1::Run>(database,
                          "SELECT record FROM runs WHERE id = $1 AND " OF_EXISTING_INSTANCE, {id});
}

absl::StatusOr<Progress> RunReader::ReadMore(Database& database) {
  if (!run_) SUREFOOT_TRY(ReadHeaderAndPlans(database));
  if (!run_) return Progress::kAll;
  if (!has_all_steps_) {
    SUREFOOT_ASSIGN_OR_RETURN(const Progress steps, ReadSteps(database));
    if (steps == Progress::kSome) return steps;
    has_all_steps_ = true;
  }
  if (detail_.final_state && run_->has_result()) {
    SUREFOOT_ASSIGN_OR_RETURN(const Progress parts, ReadFinalState(database));
    if (parts == Progress::kSome) return parts;
  }
  // Retention or a deletion may have taken the rest of it away since the header was read.
  SUREFOOT_ASSIGN_OR_RETURN(const std::optional<v1::Run> still_there, ReadRunHeader(database, id_));
  if (!still_there) run_.reset();
  return Progress::kAll;
}

absl::Status RunReader::ReadHeaderAndPlans(Database& database) {
  SUREFOOT_ASSIGN_OR_RETURN(std::optional<v1::Run> run, ReadRunHeader(database, id_));
  if (!run) return absl::OkStatus();
  size_t bytes = 0;
  MessageReader reader;
  // The database leaves out the plans that would not fit.
  SUREFOOT_TRY(database.Query(
      R"(SELECT CASE WHEN total <= $3 THEN
                  (SELECT record FROM run_entries WHERE run = $1 AND kind = $2 AND number = p.number)
                END, total
         FROM (SELECT number, sum(length(record)) OVER (ORDER BY number) AS total
               FROM run_entries WHERE run = $1 AND kind = $2) p
         ORDER BY number)",
      {id_, kPlanEntry, static_cast<int64_t>(detail_.bytes)}, [&](const Row& row) {
        reader.Read(row, 0, *run->add_plans());
        bytes = row.Int(1);
      }));
  SUREFOOT_TRY(reader.status());
  run_ = std::move(run);
  bytes_ = bytes;
  return absl::OkStatus();
}

absl::StatusOr<Progress> RunReader::ReadSteps(Database& database) {
  constexpr int64_t kPortion = 64;  // Each may have 64 KiB of output.
  const int64_t after = run_->steps().empty() ? 0 : run_->steps().rbegin()->step();
  int64_t rows = 0;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT record FROM run_entries WHERE run = $1 AND kind = $2 AND number > $3
         ORDER BY number LIMIT $4)",
      {id_, kStepEntry, after, kPortion}, [&](const Row& row) {
        ++rows;
        bytes_ += row.View(0).size();
        v1::StepResult step;
        reader.Read(row, 0, step);
        const bool whole = bytes_ <= detail_.bytes || step.status() == v1::STEP_STATUS_IN_DOUBT;
        if (reader.status().ok()) *run_->add_steps() = whole ? std::move(step) : Brief(step);
      }));
  SUREFOOT_TRY(reader.status());
  return rows == kPortion ? Progress::kSome : Progress::kAll;
}

// One part at a time: the first, and then the later ones from the last back.
absl::StatusOr<Progress> RunReader::ReadFinalState(Database& database) {
  const bool first = parts_left_ == 0;
  std::optional<int64_t> number;
  v1::RunResult part;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      "SELECT number, record FROM run_entries WHERE run = $1 AND kind = $2 AND number >= $3 "
      "ORDER BY number LIMIT 1",
      {id_, first ? kFinalStateEntry : kLaterPartEntry, parts_left_}, [&](const Row& row) {
        number = row.Int(0);
        reader.Read(row, 1, part);
      }));
  SUREFOOT_TRY(reader.status());
  if (!first && !number) run_.reset();  // It is being deleted.
  if (!number) return Progress::kAll;
  run_->mutable_result()->MergeFrom(part);
  parts_left_ = first ? *number : parts_left_ - 1;
  return parts_left_ > 0 ? Progress::kSome : Progress::kAll;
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

absl::StatusOr<std::optional<std::string>> FindRunByRequest(Database& database, InstanceId instance,
                                                            const std::string& request_id) {
  std::optional<std::string> id;
  SUREFOOT_TRY(database.Query("SELECT id FROM runs WHERE instance = $1 AND request_id = $2",
                              {instance, request_id}, [&](const Row& row) { id = row.String(0); }));
  return id;
}

absl::StatusOr<Progress> DeleteOldRuns(Database& database, absl::Time now,
                                       absl::Duration retention) {
  RunPortion portion;
  const auto offer = [&](const Row& row) { portion.Offer(row); };
  SUREFOOT_TRY(database.Query(
      SELECT_RUN_SIZES
      "WHERE idle_since < $1 AND request_id IS NULL AND retention IS NULL AND " WITHOUT_DOUBTS
      "ORDER BY idle_since LIMIT $2",
      {absl::ToUnixMillis(now - retention), RunPortion::kMaxRuns}, offer));
  const absl::Time forgotten = now - std::max(retention, kLeastRequestMemory);
  SUREFOOT_TRY(database.Query(
      SELECT_RUN_SIZES
      "WHERE idle_since < $1 AND request_id IS NOT NULL AND retention IS NULL AND " WITHOUT_DOUBTS
      "ORDER BY idle_since LIMIT $2",
      {absl::ToUnixMillis(forgotten), RunPortion::kMaxRuns}, offer));
  SUREFOOT_TRY(database.Query(
      SELECT_RUN_SIZES
      "WHERE idle_since + retention < $1 AND retention IS NOT NULL AND " WITHOUT_DOUBTS
      "ORDER BY idle_since + retention LIMIT $2",
      {absl::ToUnixMillis(now), RunPortion::kMaxRuns}, offer));
  return portion.Delete(database);
}

absl::StatusOr<Progress> DeleteRunsOf(Database& database, InstanceId instance) {
  RunPortion portion;
  SUREFOOT_TRY(database.Query(SELECT_RUN_SIZES "WHERE instance = $1 LIMIT $2",
                              {instance, RunPortion::kMaxRuns},
                              [&](const Row& row) { portion.Offer(row); }));
  return portion.Delete(database);
}

}  // namespace surefoot::server
