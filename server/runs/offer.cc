#include "server/runs/offer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"
#include "server/instances/status.h"

namespace surefoot::server {
namespace {

bool IsDue(const Standing& standing, const Offer& offer, absl::Time now) {
  const bool in_doubt = standing.code == v1::STATUS_CODE_IN_DOUBT;
  return in_doubt == (offer.errand == Errand::kResolveDoubt) &&
         (standing.due <= now || standing.due == offer.due);
}

absl::StatusOr<Decision> Store(const Instance& instance, StandingPtr standing) {
  if (standing == instance.head.standing) return Decision();
  Edit edit(instance);
  edit.SetStanding(std::move(standing));
  return std::move(edit).Finish();
}

class Offering final : public Operation {
 public:
  using Offered = absl::AnyInvocable<void(absl::StatusOr<Offer>)>;

  Offering(const ServerContext& context, Offer offer, Offered done)
      : context_(context), offer_(std::move(offer)), done_(std::move(done)) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance || !view.run_id().empty()) return NotDue();
    const Instance& instance = *view.instance;
    const absl::Time now = context_.runtime.Now();
    StandingPtr standing = StandingOf(instance.head, now);
    offer_.due = absl::InfinitePast();
    if (!IsDue(*standing, offer_, now)) return NotDue();
    if (instance.head.role_etag != offer_.role_etag) return absl::OutOfRangeError("a new version");
    // It must leave the queue, or it would come first for ever.
    readable_ = instance.defect.ok();
    if (!readable_) {
      const std::string cause(instance.defect.message());
      return Store(instance, AfterRefusal(standing, cause, ClockOf(instance.head, now)));
    }

    answer_weight_ = instance.weight();
    if (context_.store.shared()) standing = WithDue(standing, now + kHold);
    offer_.due = standing->due;
    return context_.store.shared() ? Store(instance, std::move(standing)) : Decision();
  }

  void Answer(const InstanceView& view) override {
    if (!readable_) return;
    v1::Instance message;
    WriteInstance(*view.instance, "", context_.runtime.Now(), message);
    offer_.instance = message.SerializeAsString();
    if (offer_.errand != Errand::kResolveDoubt) return;
    const auto blocking = std::ranges::find(message.doubts(), false, &v1::Doubt::idempotent);
    if (blocking != message.doubts().end()) offer_.doubt = *blocking;
  }

  void Finish(Mailbox& /*mailbox*/, const absl::Status& status) override {
    if (!status.ok()) return done_(status);
    if (!readable_ || (offer_.errand == Errand::kResolveDoubt && !offer_.doubt)) {
      return done_(NotDue());
    }
    done_(std::move(offer_));
  }

  Weight answer_weight() const override { return answer_weight_; }
  bool tolerates_defect() const override { return true; }

 private:
  static absl::Status NotDue() { return absl::AbortedError("not due"); }

  const ServerContext& context_;
  Offer offer_;
  Offered done_;
  bool readable_ = false;
  Weight answer_weight_ = Weight::kLight;
};

class TakingBack final : public Operation {
 public:
  TakingBack(const ServerContext& context, Offer offer, std::optional<std::string> refusal,
             absl::AnyInvocable<void()> done)
      : context_(context),
        offer_(std::move(offer)),
        refusal_(std::move(refusal)),
        done_(std::move(done)) {}

  absl::StatusOr<Decision> Decide(const InstanceView& view) override {
    if (!view.instance || !view.run_id().empty()) return Decision();
    const InstanceHead& head = view.instance->head;
    const absl::Time now = context_.runtime.Now();
    const StandingPtr standing = StandingOf(head, now);
    if (!IsDue(*standing, offer_, now)) return Decision();
    if (refusal_)
      return Store(*view.instance, AfterRefusal(standing, *refusal_, ClockOf(head, now)));
    return Store(*view.instance, WithDue(standing, std::min(standing->due, now)));
  }

  // If it has failed, the instance is due again as soon as the store works.
  void Finish(Mailbox& /*mailbox*/, const absl::Status& /*status*/) override { done_(); }

  bool tolerates_defect() const override { return true; }

 private:
  const ServerContext& context_;
  const Offer offer_;
  const std::optional<std::string> refusal_;
  absl::AnyInvocable<void()> done_;
};

}  // namespace

std::unique_ptr<Operation> MakeOffering(const ServerContext& context, Offer offer,
                                        absl::AnyInvocable<void(absl::StatusOr<Offer>)> done) {
  return std::make_unique<Offering>(context, std::move(offer), std::move(done));
}

std::unique_ptr<Operation> MakeTakingBack(const ServerContext& context, Offer offer,
                                          std::optional<std::string> refusal,
                                          absl::AnyInvocable<void()> done) {
  return std::make_unique<TakingBack>(context, std::move(offer), std::move(refusal),
                                      std::move(done));
}

absl::Status CheckOfferStands(const Offer& offer, const InstanceHead& head, absl::Time now) {
  if (head.role_etag == offer.role_etag && IsDue(*StandingOf(head, now), offer, now)) {
    return absl::OkStatus();
  }
  return Error(v1::ERROR_REASON_RUN_IN_PROGRESS,
               absl::StrCat("since `", head.name,
                            "` was assigned, it has had another run or its role has changed"));
}

}  // namespace surefoot::server
