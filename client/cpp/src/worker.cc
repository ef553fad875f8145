#include "surefoot/worker.h"

#include <chrono>
#include <condition_variable>
#include <future>
#include <iostream>
#include <list>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "client/cpp/src/attach.h"
#include "client/cpp/src/error_kinds.h"
#include "client/cpp/src/session.h"
#include "client/cpp/src/support.h"
#include "client/cpp/src/timing.h"

namespace surefoot::client {
namespace {

// Someone else has dealt with the instance since it was assigned.
bool IsOvertaken(const absl::Status& status) {
  const v1::ErrorReason reason = ReasonOf(status);
  return reason == v1::ERROR_REASON_RUN_IN_PROGRESS || reason == v1::ERROR_REASON_STEP_IN_DOUBT ||
         reason == v1::ERROR_REASON_INSTANCE_FINISHED ||
         reason == v1::ERROR_REASON_INSTANCE_NOT_FOUND;
}

// Threads that are joined when this goes, and freed soon after they have ended.
class Threads {
 public:
  void Start(std::function<void()> work) {
    if (running_.size() >= 2 * after_sweep_) {
      running_.remove_if([](const std::future<void>& thread) {
        return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      after_sweep_ = running_.size();
    }
    running_.push_back(std::async(std::launch::async, std::move(work)));
  }

 private:
  std::list<std::future<void>> running_;
  size_t after_sweep_ = 0;
};

// Jobs outlive a subscription that an outage ends, so the next one asks only for the room that they
// leave, and for more as they end.
class Worker {
 public:
  Worker(const Client& client, const BindInstance& bind, const ServeOptions& options)
      : client_(client),
        bind_(bind),
        options_(options),
        stop_(options.stop, client.transport().closing().get_token()) {}

  absl::Status Run() {
    absl::StatusOr<Binding> binding = bind_(v1::Instance());
    SUREFOOT_CLIENT_TRY(binding.status());
    absl::StatusOr<v1::StoredRole> stored =
        StoreRole(client_.Patient(), *binding, options_.role, options_.update_role);
    SUREFOOT_CLIENT_TRY(stored.status());
    role_ = std::make_shared<const v1::Role>(stored->role());
    version_ = stored->version();
    served_.set_name(role_->name());
    served_.set_resolves_doubts(binding->on_doubt != nullptr);
    has_other_actions_ = binding->other_actions != nullptr;
    for (const v1::Action& action : role_->actions()) served_.add_actions(action.name());
    SubscribeUntilStopped();
    return lasting_error_;
  }

 private:
  struct Subscription {
    std::shared_ptr<Channel> channel;
    int concurrency = 0;
    int jobs = 0;
  };

  void SubscribeUntilStopped() {
    const auto room = [this] {
      return options_.concurrency - jobs_ + (current_ ? current_->jobs : 0);
    };
    const auto has_more_room = [&] { return room() > (current_ ? current_->concurrency : 0); };
    const std::stop_token stop = stop_.token();
    Threads followers;
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, has_more_room)) {
      changed_.wait_for(lock, stop, absl::ToChronoNanoseconds(std::exchange(pause_, {})),
                        [] { return false; });
      if (stop.stop_requested()) return;
      v1::AgentFrame frame;
      frame.mutable_serve()->set_concurrency(room());
      *frame.mutable_serve()->add_roles() = served_;
      if (current_) {
        current_->channel->Send(frame);
      } else {
        current_ = std::make_shared<Subscription>(Subscription{client_.work().Open(frame)});
        followers.Start([this, subscription = current_] { Follow(*subscription); });
      }
      current_->concurrency = frame.serve().concurrency();
    }
  }

  void Follow(Subscription& subscription) {
    Channel& channel = *subscription.channel;
    const std::stop_callback on_stop(stop_.token(), [&] { channel.Leave(); });
    const auto count = [&](int change) {
      const std::lock_guard lock(mutex_);
      subscription.jobs += change;
      jobs_ += change;
      if (&subscription != current_.get()) changed_.notify_one();
    };
    Threads jobs;
    while (std::optional<Channel::Received> received = channel.Receive()) {
      if (received->go_away) Replace(subscription, absl::OkStatus());
      if (received->frame.has_serving()) OnServing(received->frame.serving(), channel);
      if (!received->assigned) continue;
      count(1);
      jobs.Start([this, &count, job = *std::move(received)] {
        const absl::Cleanup done = [&] { count(-1); };
        DoJob(job.frame.assignment(), job.assigned);
      });
    }
    if (!IsLasting(channel.status())) return Replace(subscription, channel.status());
    stop_.Request();
    const std::lock_guard lock(mutex_);
    lasting_error_ = channel.status();
  }

  void Replace(const Subscription& subscription, const absl::Status& error) {
    std::unique_lock lock(mutex_);
    if (&subscription != current_.get()) return;
    current_ = nullptr;
    pause_ = pauses_.Next(subscription.channel->lasted());
    // An outage that the first try mends is not worth telling.
    const bool news = !error.ok() && pause_ > absl::ZeroDuration();
    lock.unlock();
    changed_.notify_one();
    if (news) Tell(error);
  }

  // `other_actions` is also the body of an action that only a new version of the role has.
  void OnServing(const v1::Serving& serving, Channel& channel) {
    const auto& missing = serving.missing_actions();
    std::unique_lock lock(mutex_);
    if (!missing.empty() && has_other_actions_) {
      served_.mutable_actions()->MergeFrom(missing);
      return channel.Leave();
    }
    const bool news = std::exchange(problem_, serving.problem()) != serving.problem();
    lock.unlock();
    if (news && !serving.problem().empty()) Tell(absl::FailedPreconditionError(serving.problem()));
  }

  void Tell(const absl::Status& error) const {
    if (options_.on_error) return options_.on_error(error);
    std::cerr << "surefoot: " + std::string(error.message()) + "\n";
  }

  absl::StatusOr<std::shared_ptr<const v1::Role>> RoleAt(int64_t version) {
    v1::GetRoleRequest request;
    {
      const std::lock_guard lock(mutex_);
      if (version == version_) return role_;
      request.set_name(served_.name());
    }
    request.set_version(version);
    v1::GetRoleResponse response;
    SUREFOOT_CLIENT_TRY(client_.Patient().Call(request, response));
    const std::lock_guard lock(mutex_);
    version_ = version;
    return role_ = std::make_shared<const v1::Role>(response.stored().role());
  }

  void DoJob(const v1::Assignment& assignment, const std::shared_ptr<Channel>& channel) {
    const absl::Status status = Catching([&] { return WorkOn(assignment, channel); });
    channel->Leave(status.ok() ? "" : Describe(status));
    if (status.ok() || IsOvertaken(status) || !options_.on_result) return;
    options_.on_result(assignment.instance().name(), status);
  }

  absl::Status WorkOn(const v1::Assignment& assignment, const std::shared_ptr<Channel>& channel) {
    const v1::Instance& instance = assignment.instance();
    const auto role = RoleAt(assignment.role_version());
    SUREFOOT_CLIENT_TRY(role.status());
    absl::StatusOr<Binding> binding = bind_(instance);
    SUREFOOT_CLIENT_TRY(binding.status());
    SUREFOOT_CLIENT_TRY(CheckBinding(**role, *binding));
    Session session(client_, *role, *std::move(binding));
    session.TakeInitial();
    SUREFOOT_CLIENT_TRY(session.Load(instance));
    if (assignment.has_doubt()) return Resolve(session.bound(), assignment.doubt());

    RunOptions run{
        .plan = options_.plan, .max_replans = options_.max_replans, .max_wait = options_.max_wait};
    if (options_.on_step) {
      run.on_step = [&](const v1::StepResult& step) { options_.on_step(instance.name(), step); };
    }
    absl::StatusOr<v1::RunResult> result = session.RunAssigned(run, channel);
    // Only this object knows what its last body did, so it outlasts any outage.
    while (session.owes_result()) {
      absl::Status delivery = session.Refresh().status();
      if (!delivery.ok() && (!IsOutage(delivery) || stop_.token().stop_requested()))
        return delivery;
    }
    // After an outage, the service will give the instance out again.
    if (!result.ok()) return IsOutage(result.status()) ? absl::OkStatus() : result.status();
    if (!options_.on_result) return absl::OkStatus();
    session.FillState(*result);
    options_.on_result(instance.name(), result);
    return absl::OkStatus();
  }

  const Client& client_;
  const BindInstance& bind_;
  const ServeOptions& options_;
  EitherStop stop_;
  bool has_other_actions_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<Subscription> current_;  // The one that still brings work.
  int jobs_ = 0;
  Backoff pauses_;
  absl::Duration pause_;
  std::shared_ptr<const v1::Role> role_;
  int64_t version_ = 0;
  v1::ServedRole served_;
  std::string problem_;
  absl::Status lasting_error_;
};

}  // namespace

absl::Status Serve(const Client& client, const BindInstance& bind, const ServeOptions& options) {
  if (options.concurrency < 1) return absl::InvalidArgumentError("concurrency must be at least 1");
  return Worker(client, bind, options).Run();
}

}  // namespace surefoot::client
