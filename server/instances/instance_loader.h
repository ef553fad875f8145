#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "server/instances/context.h"
#include "server/instances/instance.h"

namespace surefoot::server {

// Reads instances from the store. The heads of all that are asked for in one round of the loop
// share a query, and of an instance that is known only what has changed is read. Large ones are
// read on the bulk lane, and built on a worker. For the loop's tasks.
class InstanceLoader {
 public:
  using Done = absl::AnyInvocable<void(absl::StatusOr<InstancePtr>)>;

  explicit InstanceLoader(const ServerContext& context) : context_(context) {}

  // A later task calls `done`: with null if there is no such instance, and with `known` itself if
  // nothing has changed.
  void Load(const std::string& name, InstancePtr known, Done done);
  // Counts the rounds in which it has begun to read. A load belongs to the next.
  uint64_t rounds() const { return rounds_; }

  // A commit that seemed to fail may yet be stored, until its connection has been used again. So
  // the next read goes through both that commit.
  void NoteFailedCommit() { ++failed_commits_; }

 private:
  struct Request {
    std::string name;
    InstancePtr known;
    Done done;
  };
  // No head if there is no instance. No rows if it has not changed, or they are too many.
  struct Found {
    std::optional<InstanceHead> head;
    std::optional<InstanceRows> rows;
  };

  static absl::StatusOr<std::vector<Found>> ReadSmall(Database& database,
                                                      const std::vector<Request>& requests);
  static absl::StatusOr<Found> ReadLarge(Database& database, const std::string& name,
                                         const InstancePtr& known);

  void BeginRound();
  void ReadTogether(std::vector<Request> requests);
  void ReadOn(Lane lane, uint64_t failed_commits, std::vector<Request> requests);
  void OnFound(Request request, Found found);
  void Build(Request request, InstanceRows rows, absl::StatusOr<RolePtr> role);

  const ServerContext& context_;
  std::vector<Request> waiting_;
  uint64_t rounds_ = 0;
  uint64_t failed_commits_ = 0;
  uint64_t failed_commits_past_ = 0;  // Those that can no longer be stored.
};

}  // namespace surefoot::server
