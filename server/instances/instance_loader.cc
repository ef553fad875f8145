#include "server/instances/instance_loader.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "planner/base/error.h"
#include "server/instances/role_loader.h"

namespace surefoot::server {
namespace {

constexpr size_t kInstancesInRead = 128;
constexpr int64_t kSmallValues = 2'048;
constexpr size_t kSmallDefinitionBytes = 16 << 10;

// The head that new rows can go on top of, or null.
const InstanceHead* HeadOf(const InstancePtr& known) {
  return known && known->defect.ok() ? &known->head : nullptr;
}

bool IsCurrent(const InstancePtr& known, const InstanceHead& head) {
  return known && known->head.id == head.id && known->head.revision == head.revision &&
         known->head.role_etag == head.role_etag;
}

bool MayBeSmall(const InstanceHead& head, const InstancePtr& known) {
  if (known && known->weight() == Weight::kHeavy) return false;
  return !head.has_value_batches && head.definition_bytes <= kSmallDefinitionBytes;
}

}  // namespace

void InstanceLoader::Load(const std::string& name, InstancePtr known, Done done) {
  if (waiting_.empty()) context_.loop.Post([this] { BeginRound(); });
  waiting_.push_back({name, std::move(known), std::move(done)});
}

void InstanceLoader::BeginRound() {
  ++rounds_;
  std::vector<Request> part;
  for (Request& request : std::exchange(waiting_, {})) {
    part.push_back(std::move(request));
    if (part.size() == kInstancesInRead) ReadTogether(std::exchange(part, {}));
  }
  if (!part.empty()) ReadTogether(std::move(part));
}

void InstanceLoader::ReadTogether(std::vector<Request> requests) {
  const uint64_t failed_commits = failed_commits_;
  if (failed_commits == failed_commits_past_) {
    return ReadOn(Lane::kRead, failed_commits, std::move(requests));
  }
  auto any_query = [name = requests.front().name](Database& database) {
    return ReadHead(database, name).status();
  };
  context_.store.Run(
      Lane::kLargeWrite, std::move(any_query),
      [this, failed_commits, requests = std::move(requests)](const absl::Status& status) mutable {
        if (status.ok()) return ReadOn(Lane::kWrite, failed_commits, std::move(requests));
        for (Request& request : requests) request.done(status);
      });
}

void InstanceLoader::ReadOn(Lane lane, uint64_t failed_commits, std::vector<Request> requests) {
  auto kept = std::make_unique<std::vector<Request>>(std::move(requests));
  const auto read = [&requests = *kept](Database& database) {
    return ReadSmall(database, requests);
  };
  context_.store.Run(
      lane, read,
      [this, failed_commits, kept = std::move(kept)](absl::StatusOr<std::vector<Found>> found) {
        if (found.ok()) failed_commits_past_ = std::max(failed_commits_past_, failed_commits);
        for (size_t i = 0; i < kept->size(); ++i) {
          Request& request = (*kept)[i];
          if (found.ok()) {
            OnFound(std::move(request), std::move((*found)[i]));
          } else {
            request.done(found.status());
          }
        }
      });
}

absl::StatusOr<std::vector<InstanceLoader::Found>> InstanceLoader::ReadSmall(
    Database& database, const std::vector<Request>& requests) {
  std::vector<std::string_view> names;
  names.reserve(requests.size());
  for (const Request& request : requests) names.emplace_back(request.name);
  SUREFOOT_ASSIGN_OR_RETURN(std::vector<InstanceHead> heads, ReadHeads(database, names));

  std::vector<Found> all(requests.size());
  auto head = heads.begin();
  for (size_t i = 0; i < requests.size() && head != heads.end(); ++i) {
    if (head->name != requests[i].name) continue;
    const InstancePtr& known = requests[i].known;
    if (!IsCurrent(known, *head) && MayBeSmall(*head, known)) {
      auto rows = ReadInstance(database, *head, HeadOf(known), kSmallValues);
      if (!absl::IsAborted(rows.status())) {
        SUREFOOT_ASSIGN_OR_RETURN(all[i].rows, std::move(rows));
      }
    }
    all[i].head = std::move(*head++);
  }
  return all;
}

absl::StatusOr<InstanceLoader::Found> InstanceLoader::ReadLarge(Database& database,
                                                                const std::string& name,
                                                                const InstancePtr& known) {
  constexpr int kAttempts = 20;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    SUREFOOT_ASSIGN_OR_RETURN(std::optional<InstanceHead> head, ReadHead(database, name));
    if (!head) return Found();
    absl::StatusOr<std::optional<InstanceRows>> rows = ReadInstance(database, *head, HeadOf(known));
    if (rows.ok()) return Found{std::move(head), *std::move(rows)};
    if (!absl::IsAborted(rows.status())) return rows.status();
  }
  return Error(v1::ERROR_REASON_OVERLOADED, "other servers are adding objects too often");
}

void InstanceLoader::OnFound(Request request, Found found) {
  if (!found.head) return request.done(InstancePtr());
  if (IsCurrent(request.known, *found.head)) {
    if (request.known->head.owner_has_lease == found.head->owner_has_lease) {
      return request.done(request.known);
    }
    auto same = std::make_shared<Instance>(*request.known);
    same->head = *std::move(found.head);
    return request.done(InstancePtr(std::move(same)));
  }
  if (!found.rows) {
    auto read = [name = request.name, known = request.known](Database& database) {
      return ReadLarge(database, name, known);
    };
    return context_.store.Run(
        Lane::kLargeRead, std::move(read),
        [this, request = std::move(request)](absl::StatusOr<Found> whole) mutable {
          if (!whole.ok()) return request.done(whole.status());
          OnFound(std::move(request), *std::move(whole));
        });
  }
  if (!found.rows->complete) {
    const RolePtr role = request.known->role;
    return Build(std::move(request), *std::move(found.rows), role);
  }
  context_.roles.Load(found.head->role, found.head->role_etag,
                      [this, request = std::move(request),
                       rows = *std::move(found.rows)](absl::StatusOr<RolePtr> role) mutable {
                        Build(std::move(request), std::move(rows), std::move(role));
                      });
}

void InstanceLoader::Build(Request request, InstanceRows rows, absl::StatusOr<RolePtr> role) {
  if (IsTransient(role.status())) return request.done(role.status());
  const bool role_overtaken =
      role.ok() ? (*role)->stored.etag() != rows.head.role_etag : absl::IsNotFound(role.status());
  if (role_overtaken) return Load(request.name, std::move(request.known), std::move(request.done));

  const Weight weight =
      HeavyIf(std::ssize(rows.values) > kSmallValues ||
              (!rows.definition.empty() && rows.head.definition_bytes > kSmallDefinitionBytes));
  context_.offload.Run(
      weight,
      [rows = std::move(rows), role = std::move(role), known = std::move(request.known)]() mutable {
        return std::make_shared<const Instance>(
            Instance::FromRows(std::move(rows), std::move(role), known.get()));
      },
      std::move(request.done));
}

}  // namespace surefoot::server
