#include "server/store/schema.h"

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "server/store/columns.h"

namespace surefoot::server {
namespace {

// Columns named `record` and `definition` hold API messages. Times are milliseconds since 1970.
Migration FirstSchema() {
  return {
      // As released it had no key, without which it cannot be restored under a publication.
      "CREATE TABLE surefoot_schema (version BIGINT PRIMARY KEY)",
      "INSERT INTO surefoot_schema VALUES (0)",

      R"(CREATE TABLE roles (
           name {text} PRIMARY KEY,
           version BIGINT NOT NULL,
           etag {text} NOT NULL) {clustered})",
      R"(CREATE TABLE role_versions (
           name {text} NOT NULL,
           version BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- StoredRole
           PRIMARY KEY (name, version)))",

      // What never or seldom changes is kept apart from the small row that every step rewrites.
      R"(CREATE TABLE instances (
           name {text} PRIMARY KEY,
           id BIGINT NOT NULL UNIQUE,
           role {text} NOT NULL,
           request_id {text},
           create_time BIGINT NOT NULL) {clustered})",
      "CREATE INDEX instances_by_role ON instances (role, name)",
      R"(CREATE TABLE instance_definitions (
           instance {id} PRIMARY KEY,
           definition {bytes} NOT NULL)  -- Instance, with only its objects and goals)",
      R"(CREATE TABLE heads (
           instance {id} PRIMARY KEY,
           revision BIGINT NOT NULL,
           state_revision BIGINT NOT NULL,
           dispatch {bytes} NOT NULL  -- Doubt, or empty if no body is out
         ))",
      R"(CREATE TABLE variables (
           instance BIGINT NOT NULL,
           name {text} NOT NULL,
           record {bytes} NOT NULL,  -- Value
           PRIMARY KEY (instance, name)) {clustered})",
      R"(CREATE TABLE doubts (
           instance BIGINT NOT NULL,
           run {text} NOT NULL,
           step BIGINT NOT NULL,
           status BIGINT NOT NULL,  -- 0 blocks runs, 1 is idempotent, 2 is resolved
           since BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- Doubt
           PRIMARY KEY (instance, run, step)))",
      "CREATE INDEX doubts_by_age ON doubts (status, since)",

      R"(CREATE TABLE live_runs (
           instance {id} PRIMARY KEY,
           run {text} NOT NULL,
           owner {text} NOT NULL))",
      R"(CREATE TABLE leases (
           owner {text} PRIMARY KEY,
           expire_time BIGINT NOT NULL) {clustered})",

      R"(CREATE TABLE runs (
           id {text} PRIMARY KEY,
           instance BIGINT NOT NULL,
           request_id {text},
           idle_since BIGINT,  -- NULL while live
           record {bytes} NOT NULL  -- Run, without plans and steps
         ))",
      "CREATE INDEX runs_by_instance ON runs (instance, id)",
      "CREATE INDEX runs_by_request ON runs (instance, request_id) WHERE request_id IS NOT NULL",
      R"(CREATE INDEX plain_runs_by_age ON runs (idle_since)
         WHERE idle_since IS NOT NULL AND request_id IS NULL)",
      R"(CREATE INDEX repeatable_runs_by_age ON runs (idle_since)
         WHERE idle_since IS NOT NULL AND request_id IS NOT NULL)",
      R"(CREATE TABLE run_entries (
           run {text} NOT NULL,
           kind BIGINT NOT NULL,
           number BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- Plan, StepResult or RunResult, by kind
           PRIMARY KEY (run, kind, number)))",
  };
}

// The part of the second schema that gives each instance a status.
Migration StatusTables() {
  return {
      // The columns are those of Standing. A time that is never is NULL.
      R"(CREATE TABLE statuses (
           instance {id} PRIMARY KEY,
           role {text} NOT NULL,
           code BIGINT NOT NULL,
           since BIGINT NOT NULL,
           until_time BIGINT,
           due BIGINT,
           role_version BIGINT NOT NULL DEFAULT 0,
           setbacks BIGINT NOT NULL DEFAULT 0,
           visits BIGINT NOT NULL DEFAULT 0,
           cancelled BIGINT NOT NULL DEFAULT 0,
           fenced {text},
           pauses BIGINT NOT NULL DEFAULT 0,
           record {bytes}  -- InstanceStatus, with only its reason and waits
         ))",
      // READY, or IN_DOUBT.
      R"(INSERT INTO statuses (instance, role, code, since, due)
         SELECT id, role, CASE WHEN doubted IS NULL THEN 1 ELSE 3 END,
                coalesce(doubted, create_time), coalesce(doubted, create_time)
         FROM (SELECT id, role, create_time,
                 (SELECT min(since) FROM doubts WHERE instance = i.id AND status = 0) AS doubted
               FROM instances i) AS known)",
      "CREATE INDEX statuses_by_code ON statuses (code, role, since, instance)",
      "CREATE INDEX statuses_by_due ON statuses (code, role, due, instance) WHERE due IS NOT NULL",
      "CREATE INDEX statuses_by_timer ON statuses (until_time) WHERE until_time IS NOT NULL",
      "ALTER TABLE roles ADD COLUMN update_time BIGINT NOT NULL DEFAULT 0",
      "ALTER TABLE roles ADD COLUMN retention BIGINT",
      // The roles whose new version has yet to make some instances READY.
      R"(CREATE TABLE role_wakeups (
           role {text} PRIMARY KEY,
           version BIGINT NOT NULL,
           last_woken {text} NOT NULL) {clustered})",
  };
}

// What lets large jobs be done in portions, and a failed commit be repeated.
Migration SecondSchema() {
  Migration statements = {
      // Every write of a server of the first schema reads this column. The new name makes one that
      // is left running fail, rather than store what this schema would not find.
      "ALTER TABLE roles RENAME COLUMN etag TO version_etag",
      "ALTER TABLE variables RENAME TO instance_values",
      "ALTER TABLE instance_values ADD COLUMN revision BIGINT NOT NULL DEFAULT 0",
      R"(CREATE TABLE value_batches (
           instance BIGINT NOT NULL,
           revision BIGINT NOT NULL,
           number BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- Instance, with only some of its state
           PRIMARY KEY (instance, revision, number)))",
      R"(CREATE TABLE discarded_values (
           role_etag {text} NOT NULL,
           instance BIGINT NOT NULL,
           number BIGINT NOT NULL,
           revision BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- Objects, whose names are those of the values
           PRIMARY KEY (role_etag, instance, number)))",
      // By these a replica finds what another has changed, however many entries there are. Plain
      // variables are few, and to index their revisions would slow every step.
      R"({if shared} CREATE INDEX entries_by_revision ON instance_values (instance, revision)
         WHERE name LIKE '%]')",
      R"({if shared} CREATE INDEX plain_values ON instance_values (instance)
         WHERE name NOT LIKE '%]')",
      "ALTER TABLE heads ADD COLUMN definition_revision BIGINT NOT NULL DEFAULT 0",
      "ALTER TABLE heads ADD COLUMN definition_bytes BIGINT NOT NULL DEFAULT 0",
      R"(CREATE TABLE definition_parts (
           instance BIGINT NOT NULL,
           number BIGINT NOT NULL,
           revision BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- Instance, with only some objects and, in the first, its goals
           PRIMARY KEY (instance, number)))",
      "INSERT INTO definition_parts SELECT instance, 0, 0, definition FROM instance_definitions",
      R"(UPDATE heads SET definition_bytes =
           (SELECT length(record) FROM definition_parts WHERE instance = heads.instance)
         WHERE instance IN (SELECT instance FROM definition_parts))",
      "DROP TABLE instance_definitions",
      "ALTER TABLE heads ADD COLUMN commit_id BIGINT NOT NULL DEFAULT 0",
      "ALTER TABLE live_runs ADD COLUMN cancelled BIGINT NOT NULL DEFAULT 0",
      R"(CREATE TABLE memories (
           instance BIGINT NOT NULL,
           number BIGINT NOT NULL,
           record {bytes} NOT NULL,  -- MemoryEntry
           PRIMARY KEY (instance, number)) {clustered})",
      "CREATE TABLE deleted_instances (id {id} PRIMARY KEY)",

      // Of a run of the first schema, the version is 0 and the failure has every bit.
      "ALTER TABLE runs ADD COLUMN role {text}",
      "ALTER TABLE runs ADD COLUMN role_version BIGINT",
      "ALTER TABLE runs ADD COLUMN failure BIGINT",    // See FailureBit. NULL for none.
      "ALTER TABLE runs ADD COLUMN retention BIGINT",  // NULL for the server's.
      "DROP INDEX plain_runs_by_age",
      "DROP INDEX repeatable_runs_by_age",
      R"(UPDATE runs SET role = (SELECT role FROM instances WHERE id = runs.instance),
           role_version = 0, failure = -1)",
      "CREATE INDEX runs_by_role_version ON runs (role, role_version, id)",
      // Without those that ended as waiting.
      "CREATE INDEX failed_runs ON runs (id, failure, role) WHERE failure <> 2048",
      R"(CREATE INDEX plain_runs_by_age ON runs (idle_since)
         WHERE idle_since IS NOT NULL AND request_id IS NULL AND retention IS NULL)",
      R"(CREATE INDEX repeatable_runs_by_age ON runs (idle_since)
         WHERE idle_since IS NOT NULL AND request_id IS NOT NULL AND retention IS NULL)",
      "CREATE INDEX runs_by_expiry ON runs ((idle_since + retention)) WHERE retention IS NOT NULL",
      "ALTER TABLE role_versions ADD COLUMN replace_time BIGINT",  // NULL while it is current.
      R"(UPDATE role_versions SET replace_time = {now}
         WHERE version < (SELECT version FROM roles WHERE roles.name = role_versions.name))",
      R"(CREATE INDEX role_versions_by_age ON role_versions (replace_time, name, version)
         WHERE replace_time IS NOT NULL)",

      R"(CREATE TABLE role_checks (
           id {text} PRIMARY KEY,
           role {text} NOT NULL,
           of_values BIGINT NOT NULL,
           open_time BIGINT NOT NULL) {clustered})",
      R"(CREATE TABLE changed_during_checks (
           role_check {text} NOT NULL,
           instance {text} NOT NULL,
           PRIMARY KEY (role_check, instance)) {clustered})",

      "CREATE TABLE probes (owner {text} PRIMARY KEY, filler {bytes} NOT NULL)",

      // PostgreSQL cannot update a table that is in a publication and has no key.
      "DROP TABLE surefoot_schema",
      "CREATE TABLE surefoot_schema (version BIGINT PRIMARY KEY)",
      "INSERT INTO surefoot_schema VALUES (0)",
  };
  for (const char* statement : StatusTables()) statements.push_back(statement);
  return statements;
}

// Objects can be removed. A batch of values may from now on also have, as the names of its one
// list of objects, the values that it erases.
Migration ThirdSchema() {
  return {"ALTER TABLE heads ADD COLUMN last_removal BIGINT NOT NULL DEFAULT 0"};
}

}  // namespace

absl::StatusOr<int64_t> SchemaVersion(Database& database, int64_t newest) {
  bool empty = true;
  bool ours = false;
  SUREFOOT_TRY(database.Query("{tables}", {}, [&](const Row& row) {
    empty = false;
    ours |= row.View(0) == "surefoot_schema";
  }));
  if (empty) return 0;
  if (!ours) return StoreError("it holds another program's tables");
  int64_t version = 0;
  SUREFOOT_TRY(database.Query("SELECT version FROM surefoot_schema", {},
                              [&](const Row& row) { version = row.Int(0); }));
  if (version > newest) {
    return StoreError(absl::StrCat("a newer Surefoot wrote it: its schema is version ", version,
                                   ", and this server knows up to ", newest));
  }
  return version;
}

std::span<const Migration> Migrations() {
  static const auto& migrations =
      *new std::vector<Migration>{FirstSchema(), SecondSchema(), ThirdSchema()};
  return migrations;
}

void ApplyMigrations(Database& database, std::span<const Migration> migrations, int64_t from) {
  for (const Migration& migration : migrations.subspan(from)) {
    for (absl::string_view statement : migration) {
      if (absl::ConsumePrefix(&statement, "{if shared}") && !database.shared()) continue;
      database.Execute(statement.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
    }
  }
  database.Execute("UPDATE surefoot_schema SET version = $1", {std::ssize(migrations)});
}

absl::Status Migrate(Database& database, std::span<const Migration> migrations) {
  const int64_t newest = std::ssize(migrations);
  SUREFOOT_ASSIGN_OR_RETURN(const int64_t found, SchemaVersion(database, newest));
  SUREFOOT_TRY(database.Adopt());
  if (found == newest) return absl::OkStatus();

  return database.InTransaction(Database::Lock::kMigration, [&]() -> absl::Status {
    // Another server may have come first.
    SUREFOOT_ASSIGN_OR_RETURN(const int64_t version, SchemaVersion(database, newest));
    ApplyMigrations(database, migrations, version);
    return absl::OkStatus();
  });
}

}  // namespace surefoot::server
