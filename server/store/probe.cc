#include "server/store/probe.h"

#include <random>

#include "server/store/columns.h"

namespace surefoot::server {

absl::Status ProbeWriting(Database& database, const std::string& owner) {
  constexpr size_t kBytes = 256 << 10;
  std::string filler(kBytes, '\0');
  std::minstd_rand
      noise;  // NOLINT(cert-msc32-c,cert-msc51-cpp): it only has to resist compression.
  for (char& byte : filler) byte = static_cast<char>(noise());

  database.Begin(Database::Lock::kShared);
  database.Execute(
      "INSERT INTO probes VALUES ($1, $2) ON CONFLICT (owner) DO UPDATE SET filler = $2",
      {owner, Bytes{filler}});
  SUREFOOT_TRY(database.Commit());
  database.Begin(Database::Lock::kShared);
  database.Execute("DELETE FROM probes WHERE owner = $1", {owner});
  return database.Commit();
}

}  // namespace surefoot::server
