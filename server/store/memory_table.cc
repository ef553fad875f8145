#include "server/store/memory_table.h"

#include <memory>
#include <utility>
#include <vector>

#include "server/store/columns.h"

namespace surefoot::server {

void WriteMemory(Database& database, InstanceId instance, std::span<const Memory::Entry> changes) {
  for (const Memory::Entry& entry : changes) {
    const auto number = static_cast<int64_t>(entry.number);
    if (!entry.record) {
      database.Execute("DELETE FROM memories WHERE instance = $1 AND number = $2",
                       {instance, number});
      continue;
    }
    database.Execute(R"(INSERT INTO memories VALUES ($1, $2, $3)
                        ON CONFLICT (instance, number) DO UPDATE SET record = $3)",
                     {instance, number, Bytes{entry.record->SerializeAsString()}});
  }
}

absl::StatusOr<Memory> ReadMemory(Database& database, InstanceId instance) {
  std::vector<Memory::Entry> entries;
  MessageReader reader;
  SUREFOOT_TRY(
      database.Query("SELECT number, record FROM memories WHERE instance = $1 ORDER BY number",
                     {instance}, [&](const Row& row) {
                       auto record = std::make_shared<v1::MemoryEntry>();
                       reader.Read(row, 1, *record);
                       entries.push_back({Memory::Number{row.Int(0)}, std::move(record)});
                     }));
  SUREFOOT_TRY(reader.status());
  return Memory(std::move(entries));
}

}  // namespace surefoot::server
