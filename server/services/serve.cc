// A Serve on a Work stream: the worker's end of the dispatcher.

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "server/services/backend.h"
#include "server/services/requests.h"
#include "server/services/subscription.h"

namespace surefoot::server {
namespace {

constexpr int kMaxRoles = 100;
constexpr int kMaxConcurrency = 10'000;
// After that, the worker's room is more use for other work.
constexpr absl::Duration kTimeForDoubt = absl::Minutes(10);

absl::Status Invalid(absl::string_view message) {
  return Error(v1::ERROR_REASON_INVALID_REQUEST, message);
}

absl::StatusOr<int> ReadConcurrency(const v1::Serve& request) {
  if (request.concurrency() < 0 || request.concurrency() > kMaxConcurrency) {
    return Invalid(absl::StrCat("`concurrency` must be from 1 to ", kMaxConcurrency));
  }
  return std::max(1, request.concurrency());
}

absl::Status CheckRoles(const v1::Serve& request) {
  constexpr size_t kMaxBytes = 1 << 20;
  if (request.roles().empty()) return Invalid("`roles` is required");
  if (request.roles_size() > kMaxRoles || request.ByteSizeLong() > kMaxBytes) {
    return Error(v1::ERROR_REASON_LIMIT_EXCEEDED,
                 absl::StrCat("a Serve may have ", kMaxRoles, " roles, in 1 MiB"));
  }
  std::set<std::string> names;
  for (const v1::ServedRole& role : request.roles()) {
    SUREFOOT_TRY(CheckName(role.name(), "roles.name"));
    if (!names.insert(role.name()).second) {
      return Invalid(absl::StrCat("the role `", role.name(), "` is listed twice"));
    }
  }
  return absl::OkStatus();
}

class Serve final : public Subscription, public Worker, public std::enable_shared_from_this<Serve> {
 public:
  using Subscription::Subscription;

  void Begin(v1::Serve request) {
    stream_->Add(number_, shared_from_this());
    if (const absl::Status valid = CheckRoles(request); !valid.ok()) return Stop(valid);
    SetConcurrency(request);
    request_ = std::move(request);
    LoadRoles();
  }

  void Tell(v1::Serving serving) override {
    v1::ServiceFrame frame;
    *frame.mutable_serving() = std::move(serving);
    stream_->Send(number_, frame);
    stream_->Flush();
  }

  void Assign(Offer offer, int64_t role_version) override;

 private:
  class AssignedRun;
  class AssignedDoubt;

  // All of them first, so that a worker with one bad name gets nothing.
  void LoadRoles() {
    if (stopped()) return;
    if (std::cmp_equal(versions_.size(), request_.roles_size())) return Join();
    backend_.roles.Load(request_.roles(static_cast<int>(versions_.size())).name(),
                        [self = shared_from_this()](const absl::StatusOr<RolePtr>& version) {
                          if (!version.ok()) return self->Stop(version.status());
                          self->versions_.push_back(*version);
                          self->LoadRoles();
                        });
  }

  void Join() {
    int index = 0;
    for (RolePtr& version : std::exchange(versions_, {})) {
      backend_.dispatcher.Join(shared_from_this(), std::move(*request_.mutable_roles(index++)),
                               std::move(version));
    }
  }

  void SetConcurrency(const v1::Serve& request) {
    const absl::StatusOr<int> read = ReadConcurrency(request);
    if (!read.ok()) return Stop(read.status());
    concurrency = *read;
    backend_.dispatcher.DispatchSoon();
  }

  bool OnFrame(v1::AgentFrame& frame) override {
    if (frame.has_serve()) SetConcurrency(frame.serve());
    return frame.has_serve();
  }

  void OnStop() override { backend_.dispatcher.Quit(*this); }

  v1::Serve request_;
  std::vector<RolePtr> versions_;
};

class Serve::AssignedRun final : public WorkRun {
 public:
  AssignedRun(std::shared_ptr<Serve> serve, int64_t number, Offer offer)
      : WorkRun(*serve->stream_, number),
        serve_(std::move(serve)),
        channel_(number),
        offer_(std::move(offer)) {}

  const Offer* offer() const override { return &offer_; }

 private:
  absl::Status Admit(v1::Start& start) override {
    if (start.has_steps() || !start.options().goals().empty() || !start.request_id().empty()) {
      return Invalid("a worker's Start takes no `steps`, `goals` or `request_id`");
    }
    SetWorkerDefaults(start);
    return SetInstance(offer_.name, start);
  }

  void OnSend(const v1::ServiceMessage& /*message*/) override { began_ = true; }

  void OnClosed(const absl::Status& status) override {
    Dispatcher& dispatcher = serve_->backend_.dispatcher;
    if (began_) {
      dispatcher.Release(*serve_, offer_);
    } else if (IsTransient(status) || ErrorInfoOf(status).reason() == "RUN_IN_PROGRESS") {
      dispatcher.TakeBack(serve_, offer_, std::nullopt);
    } else {
      const absl::string_view cause = leave_reason().empty() ? status.message() : leave_reason();
      dispatcher.TakeBack(serve_, offer_, absl::StrCat("a worker began no run: ", cause));
    }
    serve_->OnAssignmentEnded(channel_);
  }

  const std::shared_ptr<Serve> serve_;
  const int64_t channel_;
  const Offer offer_;
  bool began_ = false;
};

class Serve::AssignedDoubt final : public WorkStream::Channel {
 public:
  AssignedDoubt(std::shared_ptr<Serve> serve, int64_t number, Offer offer)
      : serve_(std::move(serve)), number_(number), offer_(std::move(offer)) {
    timer_ = serve_->backend_.loop.After(kTimeForDoubt, [this] {
      End(Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                "the worker sent no Leave for the doubt in time"));
    });
  }

  void Take(v1::AgentFrame& frame) override {
    End(frame.has_leave()
            ? absl::OkStatus()
            : Error(v1::ERROR_REASON_UNEXPECTED_MESSAGE, "a doubt's channel takes only `leave`"));
  }
  void Break() override { End(absl::CancelledError()); }

 private:
  void End(const absl::Status& status) {
    if (!serve_) return;
    const std::shared_ptr<Serve> serve = std::move(serve_);
    const int64_t number = number_;
    serve->backend_.loop.Cancel(timer_);
    serve->backend_.dispatcher.TakeBack(serve, std::move(offer_), "a worker left the doubt");
    serve->stream_->End(number, status);  // It may destroy this.
    serve->OnAssignmentEnded(number);
  }

  std::shared_ptr<Serve> serve_;  // Null once it has ended.
  const int64_t number_;
  Offer offer_;
  EventLoop::Timer timer_;
};

void Serve::Assign(Offer offer, int64_t role_version) {
  v1::Assignment assignment;
  assignment.set_role_version(role_version);
  v1::Assignment::GetReflection()
      ->MutableUnknownFields(&assignment)
      ->AddLengthDelimited(v1::Assignment::kInstanceFieldNumber, std::exchange(offer.instance, {}));
  const int64_t number = stream_->NewNumber();
  std::shared_ptr<WorkRun> run;
  if (offer.doubt) {
    *assignment.mutable_doubt() = *offer.doubt;
    stream_->Add(number,
                 std::make_shared<AssignedDoubt>(shared_from_this(), number, std::move(offer)));
  } else {
    run = std::make_shared<AssignedRun>(shared_from_this(), number, std::move(offer));
  }
  OpenAssignment(number, std::move(assignment), run);
}

}  // namespace

void OpenServe(WorkStream& stream, int64_t number, v1::Serve request) {
  std::make_shared<Serve>(stream, number)->Begin(std::move(request));
}

}  // namespace surefoot::server
