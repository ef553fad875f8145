#include "server/runs/cancellation.h"

#include <memory>
#include <utility>

#include "server/instances/recovery.h"

namespace surefoot::server {
namespace {

// Replicas hear from each other within some 20 ms.
constexpr absl::Duration kOwnersTime = absl::Seconds(2);
constexpr absl::Duration kBetweenLooks = absl::Milliseconds(20);

struct Cancellation {
  std::string run_id;
  absl::Duration deadline;
  LiveRun::Done done;
};

// One look at the instance.
class Cancelling final : public Operation {
 public:
  Cancelling(const RunContext& context, Cancellation cancellation)
      : context_(context), cancellation_(std::move(cancellation)), recovery_(context.server) {}

  void Prepare(const InstanceView& view, Done done) override {
    recovers_ = IsLive(view) && view.instance->head.run_cancelled &&
                context_.server.runtime.Uptime() >= cancellation_.deadline;
    if (recovers_) return recovery_.Prepare(*view.instance, std::move(done));
    done(absl::OkStatus());
  }

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (recovers_) return recovery_.Decide(*view.instance);
    if (!IsLive(view) || view.instance->head.run_cancelled) return Decision();
    Edit edit(*view.instance);
    edit.AllowAnyRoleVersion();
    edit.RequestCancellation();
    return std::move(edit).Finish();
  }

  void Finish(Mailbox& mailbox, const absl::Status& status) override {
    if (!status.ok() || !IsLive(mailbox.view())) return cancellation_.done(status);
    context_.server.loop.After(
        kBetweenLooks,
        [&instances = context_.instances, name = mailbox.view().name,
         next = std::make_unique<Cancelling>(context_, std::move(cancellation_))]() mutable {
          instances.Submit(name, std::move(next));
        });
  }

  bool tolerates_defect() const override { return true; }

 private:
  bool IsLive(const InstanceView& view) const {
    return view.instance && view.instance->head.run_id == cancellation_.run_id;
  }

  const RunContext& context_;
  Cancellation cancellation_;
  RunRecovery recovery_;
  bool recovers_ = false;
};

}  // namespace

void CancelStoredRun(const RunContext& context, const std::string& instance, std::string run_id,
                     LiveRun::Done done) {
  Cancellation cancellation = {.run_id = std::move(run_id),
                               .deadline = context.server.runtime.Uptime() + kOwnersTime,
                               .done = std::move(done)};
  context.instances.Submit(instance,
                           std::make_unique<Cancelling>(context, std::move(cancellation)));
}

}  // namespace surefoot::server
