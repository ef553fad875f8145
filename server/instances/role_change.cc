#include "server/instances/role_change.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "planner/base/error.h"
#include "planner/base/times.h"
#include "server/instances/role_fit.h"
#include "server/store/discard_table.h"
#include "server/store/role_check_table.h"
#include "server/store/role_table.h"

namespace surefoot::server {
namespace {

// One portion of the check reads so many instances, or fewer if they have so much in them.
constexpr int64_t kInstancesInPortion = 128;
constexpr size_t kBytesInPortion = 256 << 10;
constexpr size_t kBytesLikeOneValue = 64;
constexpr int64_t kPinsInPortion = 500;
constexpr size_t kDiscardListsInPortion = 64;

// So many changed instances are checked under the lock, if they are small. Each attempt that finds
// more doubles it, so that a busy role can be changed too.
constexpr int64_t kCheckedUnderLock = 16;
constexpr int kDoublings = 6;
constexpr int kMaxAttempts = 100;

// The change ends with this when another has come first.
absl::Status Overtaken() { return absl::CancelledError(); }

}  // namespace

// Its steps run one after another, each on the thread that suits it, so its fields need no lock:
//
//   FinishEarlierDiscards ─▶ Open ─▶ CheckAll ─▶ Pin ─▶ TryToStore ─▶ End
//                                                         ▲     │
//                                                         └─ check those that changed meanwhile
class RoleChanges::Change : public std::enable_shared_from_this<Change> {
 public:
  Change(RoleChanges& owner, RoleReplacement replacement, Done done)
      : owner_(owner),
        context_(owner.context_),
        replacement_(std::move(replacement)),
        role_(replacement_.checked->role->name),
        etag_(context_.ids.NewText()),
        done_(std::move(done)) {}

  void Begin() {
    const Weight weight =
        std::max(WeightOf(*replacement_.checked),
                 replacement_.current ? WeightOf(*replacement_.current) : Weight());
    context_.offload.Run(
        weight, [this] { return Compare(); }, Then(&Change::FinishEarlierDiscards));
  }

 private:
  // The callback of a step's work, which ends the change if that has failed.
  absl::AnyInvocable<void(const absl::Status&)> Then(void (Change::*next)()) {
    return [self = shared_from_this(), next](const absl::Status& status) {
      if (!status.ok()) return self->End(status);
      (self.get()->*next)();
    };
  }

  void InTransaction(absl::Status (Change::*work)(Database&), void (Change::*next)()) {
    const auto transaction = [this, work](Database& database) {
      return database.InTransaction(Database::Lock::kExclusive, [&] {
        SUREFOOT_TRY(CheckNotOvertaken(database));
        return (this->*work)(database);
      });
    };
    context_.store.Run(Lane::kWrite, transaction, Then(next));
  }

  absl::Status CheckNotOvertaken(Database& database) const {
    SUREFOOT_ASSIGN_OR_RETURN(const std::optional<std::string> etag, ReadRoleEtag(database, role_));
    return etag == replacement_.etag ? absl::OkStatus() : Overtaken();
  }

  absl::Status Compare() {
    auto next = std::make_shared<RoleVersion>(*replacement_.checked);
    next->stored.set_version(replacement_.version + 1);
    next->stored.set_etag(etag_);
    WriteTime(context_.runtime.Now(), *next->stored.mutable_update_time());
    next_ = std::move(next);
    fit_.emplace(replacement_.current, next_, replacement_.discard_state);
    return absl::OkStatus();
  }

  void FinishEarlierDiscards() {
    if (!replacement_.etag) return Open();
    const auto portion = [etag = *replacement_.etag](Database& database) {
      return DeleteDiscardedValues(database, etag);
    };
    context_.store.RunInPortions(Lane::kLargeWrite, portion, Then(&Change::Open));
  }

  void Open() {
    if (const absl::Status idle = CheckLocalRuns(); !idle.ok()) return End(idle);
    InTransaction(&Change::OpenOrStore, &Change::CheckAll);
  }

  absl::Status OpenOrStore(Database& database) {
    SUREFOOT_ASSIGN_OR_RETURN(const std::vector<InstanceHead> any,
                              ListHeads(database, role_, "", 1));
    if (any.empty()) return Write(database);
    SUREFOOT_TRY(fit_->CheckAny(any.front().name));
    OpenRoleCheck(database, {etag_, role_, fit_->narrows()}, context_.runtime.Now());
    opened_ = true;
    return absl::OkStatus();
  }

  // The store does not know of a run here that has changed nothing yet.
  absl::Status CheckLocalRuns() const {
    const std::optional<std::string> running = owner_.instances_.FindRunning(role_);
    return running ? fit_->CheckRunning(*running) : absl::OkStatus();
  }

  void CheckAll() {
    if (written_) return End(absl::OkStatus());
    if (!discards_.empty()) return InTransaction(&Change::ListDiscards, &Change::CheckAll);
    if (!unchecked_.empty()) return CheckPortion(&Change::CheckAll);
    if (listed_all_) return Pin();
    context_.store.Run(
        Lane::kBulkRead, [this](Database& database) { return ListMore(database); },
        Then(&Change::CheckAll));
  }

  absl::Status ListMore(Database& database) {
    const auto list = fit_->narrows() ? ListHeads : ListHeadsWithDefinitions;
    SUREFOOT_ASSIGN_OR_RETURN(unchecked_, list(database, role_, last_listed_, kInstancesInPortion));
    listed_all_ = std::ssize(unchecked_) < kInstancesInPortion;
    if (!unchecked_.empty()) last_listed_ = unchecked_.back().name;
    std::ranges::reverse(unchecked_);  // They are taken from the back.
    return absl::OkStatus();
  }

  void CheckPortion(void (Change::*next)()) {
    context_.store.Run(
        Lane::kLargeRead, [this](Database& database) { return ReadPortion(database); },
        [self = shared_from_this(), next](const absl::Status& status) {
          if (!status.ok()) return self->End(status);
          self->context_.offload.Run(
              Weight::kHeavy, [change = self.get()] { return change->CheckWhatWasRead(); },
              self->Then(next));
        });
  }

  absl::Status ReadPortion(Database& database) {
    for (size_t bytes = 0; bytes < kBytesInPortion && !unchecked_.empty(); unchecked_.pop_back()) {
      const InstanceHead& head = unchecked_.back();
      if (!fit_->narrows()) {
        SUREFOOT_ASSIGN_OR_RETURN(std::vector<DefinitionPart> definition,
                                  ReadDefinition(database, head));
        read_.push_back({.head = head, .definition = std::move(definition)});
      } else {
        absl::StatusOr<std::optional<InstanceRows>> rows = ReadInstance(database, head, nullptr);
        if (absl::IsAborted(rows.status())) continue;  // It is gone, or has been noted as changed.
        SUREFOOT_TRY(rows.status());
        read_.push_back(**std::move(rows));
      }
      bytes += head.definition_bytes + kBytesLikeOneValue * read_.back().values.size();
    }
    return absl::OkStatus();
  }

  absl::Status CheckWhatWasRead() {
    for (const InstanceRows& rows : std::exchange(read_, {})) {
      SUREFOOT_ASSIGN_OR_RETURN(std::vector<std::string> placeless, fit_->Check(rows));
      for (size_t i = 0; i < placeless.size(); ++i) {
        if (i % DiscardList::kMostNames == 0) {
          discards_.push_back(
              {.instance = rows.head.id, .number = ++lists_made_, .revision = rows.head.revision});
        }
        discards_.back().names.push_back(std::move(placeless[i]));
      }
    }
    return absl::OkStatus();
  }

  absl::Status ListDiscards(Database& database) {
    for (size_t i = 0; i < kDiscardListsInPortion && !discards_.empty(); ++i) {
      WriteDiscardList(database, etag_, discards_.back());
      discards_.pop_back();
    }
    return absl::OkStatus();
  }

  // Under the current version a pin changes nothing, so it does no harm if the change then fails.
  void Pin() {
    if (fit_->pins().empty() || pinned_all_) return TryToStore();
    InTransaction(&Change::PinPortion, &Change::Pin);
  }

  absl::Status PinPortion(Database& database) {
    const int64_t limit = std::max<int64_t>(1, kPinsInPortion / std::ssize(fit_->pins()));
    SUREFOOT_ASSIGN_OR_RETURN(const std::vector<InstanceHead> heads,
                              ListHeads(database, role_, last_pinned_, limit));
    pinned_all_ = std::ssize(heads) < limit;
    if (heads.empty()) return absl::OkStatus();
    last_pinned_ = heads.back().name;
    WritePins(database, heads.front().name, last_pinned_);
    return absl::OkStatus();
  }

  void WritePins(Database& database, const std::string& first, const std::string& last) const {
    for (const NamedValue& pin : fit_->pins()) PinValue(database, role_, first, last, pin);
  }

  void TryToStore() {
    if (written_) return End(absl::OkStatus());
    if (!discards_.empty()) return InTransaction(&Change::ListDiscards, &Change::TryToStore);
    if (!unchecked_.empty()) return CheckPortion(&Change::TryToStore);
    if (const absl::Status idle = CheckLocalRuns(); !idle.ok()) return End(idle);
    if (++attempts_ > kMaxAttempts) {
      return End(Error(v1::ERROR_REASON_OVERLOADED,
                       "the role's instances are changing faster than they can be checked"));
    }
    InTransaction(&Change::StoreIfFewChanged, &Change::TryToStore);
  }

  absl::Status StoreIfFewChanged(Database& database) {
    SUREFOOT_ASSIGN_OR_RETURN(const std::vector<RoleCheck> checks, ReadRoleChecks(database));
    if (std::ranges::count(checks, etag_, &RoleCheck::id) == 0) return Overtaken();

    const int64_t few = kCheckedUnderLock << std::min(attempts_ - 1, kDoublings);
    SUREFOOT_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                              TakeChangedDuringCheck(database, etag_, 2 * few));
    for (const std::string& name : names) {
      WritePins(database, name, name);
      SUREFOOT_ASSIGN_OR_RETURN(std::optional<InstanceHead> head, ReadHead(database, name));
      if (head && head->role == role_) unchecked_.push_back(*std::move(head));
    }
    if (std::ssize(names) > few) return absl::OkStatus();

    const auto is_large = [&](const InstanceHead& head) {
      if (head.has_value_batches || head.definition_bytes > kBytesInPortion / kCheckedUnderLock) {
        return true;
      }
      const ValueQuery few_values = {.instance = head.id,
                                     .definition_revision = head.definition_revision,
                                     .role_etag = head.role_etag,
                                     .limit = kLightValues};
      return fit_->narrows() && !ReadValues(database, few_values).value_or(std::nullopt);
    };
    if (attempts_ <= kDoublings && std::ranges::any_of(unchecked_, is_large))
      return absl::OkStatus();
    while (!unchecked_.empty()) {
      SUREFOOT_TRY(ReadPortion(database));
      SUREFOOT_TRY(CheckWhatWasRead());
    }
    return Write(database);
  }

  absl::Status Write(Database& database) {
    while (!discards_.empty()) SUREFOOT_TRY(ListDiscards(database));
    if (lists_made_ > 0) OutdateRunsWithDiscards(database, etag_);
    WriteRole(database, next_->stored);
    if (opened_) CloseRoleCheck(database, etag_);
    written_ = true;
    return absl::OkStatus();
  }

  void End(const absl::Status& status) {
    if (!status.ok() && opened_) {
      const auto close = [id = etag_](Database& database) {
        database.Begin(Database::Lock::kExclusive);
        CloseRoleCheck(database, id);
        return database.Commit();
      };
      context_.store.Run(Lane::kWrite, close, [](const absl::Status&) {});  // Or the janitor will.
    }
    // After a failed commit, the version may be stored all the same.
    if (written_ || absl::IsCancelled(status)) {
      context_.roles.NoteChange(role_, status.ok() ? next_ : nullptr);
      // A run that has stored nothing yet must hear of discarded values too.
      owner_.instances_.OnNotices({.roles = {role_}, .everything = lists_made_ > 0});
    }
    auto waiting = owner_.waiting_.extract(role_);
    if (status.ok()) {
      done_(next_);
    } else {
      done_(absl::IsCancelled(status) ? absl::StatusOr<RolePtr>(RolePtr()) : status);
    }
    for (Done& done : waiting.mapped()) done(RolePtr());
  }

  RoleChanges& owner_;
  const ServerContext& context_;
  const RoleReplacement replacement_;
  const std::string role_;
  const std::string etag_;  // Of the next version, and the id of its check.
  Done done_;
  RolePtr next_;
  std::optional<RoleFit> fit_;

  bool opened_ = false;
  std::string last_listed_;
  bool listed_all_ = false;
  std::vector<InstanceHead> unchecked_;
  std::vector<InstanceRows> read_;
  std::vector<DiscardList> discards_;  // Not yet stored.
  int64_t lists_made_ = 0;
  std::string last_pinned_;
  bool pinned_all_ = false;
  int attempts_ = 0;
  bool written_ = false;
};

void RoleChanges::Replace(RoleReplacement replacement, Done done) {
  const auto [waiting, is_first] = waiting_.try_emplace(replacement.checked->role->name);
  if (!is_first) return waiting->second.push_back(std::move(done));
  std::make_shared<Change>(*this, std::move(replacement), std::move(done))->Begin();
}

}  // namespace surefoot::server
