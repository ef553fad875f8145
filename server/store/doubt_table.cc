#include "server/store/doubt_table.h"

#include "server/store/columns.h"

namespace surefoot::server {
namespace {

// Values of doubts.status.
constexpr int64_t kBlocking = 0;
constexpr int64_t kIdempotent = 1;
constexpr int64_t kResolved = 2;

int64_t StatusOf(const KeptDoubt& kept) {
  if (kept.resolved) return kResolved;
  return kept.doubt.idempotent() ? kIdempotent : kBlocking;
}

}  // namespace

void ForgetDoubts(Database& database, InstanceId instance, std::span<const v1::Doubt> doubts) {
  for (const v1::Doubt& gone : doubts) {
    database.Execute("DELETE FROM doubts WHERE instance = $1 AND run = $2 AND step = $3",
                     {instance, gone.run_id(), int64_t{gone.step()}});
  }
}

void WriteDoubts(Database& database, InstanceId instance, const RunRecords& records,
                 absl::Time now) {
  ForgetDoubts(database, instance, records.forget_doubts);
  for (const KeptDoubt& kept : records.keep_doubts) {
    database.Execute(R"(INSERT INTO doubts VALUES ($1, $2, $3, $4, $5, $6)
                        ON CONFLICT (instance, run, step) DO UPDATE SET status = $4, since = $5)",
                     {instance, kept.doubt.run_id(), int64_t{kept.doubt.step()}, StatusOf(kept),
                      absl::ToUnixMillis(now), Bytes{kept.doubt.SerializeAsString()}});
  }
}

absl::StatusOr<std::vector<KeptDoubt>> ReadDoubts(Database& database, InstanceId instance) {
  std::vector<KeptDoubt> doubts;
  MessageReader reader;
  SUREFOOT_TRY(
      database.Query("SELECT record, status FROM doubts WHERE instance = $1 ORDER BY run, step",
                     {instance}, [&](const Row& row) {
                       reader.Read(row, 0, doubts.emplace_back().doubt);
                       doubts.back().resolved = row.Int(1) == kResolved;
                     }));
  SUREFOOT_TRY(reader.status());
  return doubts;
}

absl::StatusOr<BlockingDoubts> CountBlockingDoubts(Database& database) {
  BlockingDoubts blocking;
  SUREFOOT_TRY(database.Query("SELECT count(*), min(since) FROM doubts WHERE status = $1",
                              {kBlocking}, [&](const Row& row) {
                                blocking.count = row.Int(0);
                                if (blocking.count > 0) {
                                  blocking.oldest = absl::FromUnixMillis(row.Int(1));
                                }
                              }));
  return blocking;
}

absl::StatusOr<std::vector<OldDoubt>> FindOldDoubts(Database& database, absl::Time time,
                                                    int64_t limit) {
  std::vector<OldDoubt> found;
  MessageReader reader;
  SUREFOOT_TRY(database.Query(
      R"(SELECT i.name, d.record FROM doubts d CROSS JOIN instances i
         WHERE i.id = d.instance AND d.status IN ($1, $2) AND d.since < $3 LIMIT $4)",
      {kIdempotent, kResolved, absl::ToUnixMillis(time), limit}, [&](const Row& row) {
        reader.Read(row, 1, found.emplace_back(OldDoubt{row.String(0)}).doubt);
      }));
  SUREFOOT_TRY(reader.status());
  return found;
}

}  // namespace surefoot::server
