#include "planner/search/local/mender.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace surefoot::search {
namespace {

constexpr int kMostMends = 6;
constexpr int kMostWaiting = 8;
constexpr int64_t kWorkForAStep = 2000;
constexpr int64_t kWorkForTheGoal = 6000;
// Pruning may yet save a draft whose score passes the limit, but seldom by more than these factors:
// before its last step, and before it is extended to reach the goal.
constexpr double kHopelessWhileTaking = 1.5;
constexpr double kHopelessBeforeFinishing = 1.2;

}  // namespace

Mender::Mender(const FlatTask& task, const MeansTable& means, Prices& prices, MeansEnds& means_ends,
               Random& random)
    : task_(task),
      means_ends_(means_ends),
      random_(random),
      needless_(task, prices.routes()),
      supplier_(task, means, prices, random) {}

int64_t Mender::TakeWork() {
  return std::exchange(work_, 0) + needless_.TakeWork() + supplier_.TakeWork();
}

bool Mender::Retake(const Draft& original, const FlatSteps& steps, Mending mending, double limit,
                    Draft& draft) {
  const FlatSteps& old = original.steps();
  if (steps == old) return false;
  const int head = static_cast<int>(std::ranges::mismatch(steps, old).in1 - steps.begin());
  const auto tail =
      std::mismatch(steps.rbegin(), steps.rend() - head, old.rbegin(), old.rend() - head);
  original_ = &original;
  draft_ = &draft;
  mending_ = mending;
  limit_ = limit;
  in_batches_ = random_.Chance(0.5);
  pending_.assign(steps.rbegin(), steps.rend() - head);
  waiting_.clear();
  unedited_tail_ = static_cast<int>(tail.first - steps.rbegin());
  comparisons_left_ = 2;
  mends_left_ = kMostMends;

  draft.CopyPrefix(original, head);
  if (!TakePending() || !Finish()) return false;
  const bool may_be_accepted = draft.IsPlan() || !original.IsPlan();
  if (mending != Mending::kWait && may_be_accepted) Prune(draft);
  return draft.score() <= limit;
}

bool Mender::TakePending() {
  const double hopeless = limit_ * (mending_ == Mending::kWait ? 1 : kHopelessWhileTaking);
  while (!pending_.empty()) {
    if (HasRejoinedAtALoss()) return false;
    const FlatOperatorId op = FromHere(pending_.back());
    pending_.pop_back();
    if (draft_->Take(op)) {
      TakeWaiting();
    } else if (!Mend(op)) {
      return false;
    }
    if (draft_->ScoreSoFar() > hopeless) return false;
  }
  return true;
}

// Whether the draft has come to a state of the original, with the same steps to go, at a cost that
// is too much higher. That happens soon after the edit if at all.
bool Mender::HasRejoinedAtALoss() {
  const int steps_left = std::ssize(pending_);
  if (steps_left > unedited_tail_ || comparisons_left_ == 0 || !waiting_.empty()) return false;
  --comparisons_left_;
  work_ += 3;
  const int twin = original_->size() - steps_left;
  const double rest = original_->score() - original_->ScoreAfter(twin);
  return draft_->ScoreSoFar() + rest > limit_ &&
         std::memcmp(draft_->state(), original_->StateAfter(twin),
                     task_.width() * sizeof(double)) == 0;
}

// For an explicit move, its variant that starts where the draft ends, if there is one.
FlatOperatorId Mender::FromHere(FlatOperatorId id) const {
  const FlatOperator& op = task_.operators[id];
  if (!op.is_move()) return id;
  const double here = draft_->state()[op.positions[0].variable];
  if (here == op.positions[0].place) return id;
  const auto [first, end] = task_.VariantsOf(op.source);
  for (FlatOperatorId other = first; other < end; ++other) {
    if (task_.operators[other].positions[0].place == here) return other;
  }
  return id;
}

void Mender::TakeWaiting() {
  if (waiting_.empty()) return;
  std::erase_if(waiting_, [&](FlatOperatorId op) { return draft_->Take(op); });
}

// Deals with a step that does not apply. False means give up.
bool Mender::Mend(FlatOperatorId op) {
  if (mending_ == Mending::kMeansEnds || mending_ == Mending::kSupplyEarlier) {
    if (--mends_left_ < 0) return false;
    const bool mended = mending_ == Mending::kMeansEnds
                            ? means_ends_.Reach(op, *draft_, {kWorkForAStep, 1, in_batches_})
                            : SupplyEarlier(op);
    if (mended) return true;
  }
  if (std::ssize(waiting_) == kMostWaiting) {
    if (mending_ != Mending::kWaitAndFinish) return false;
    waiting_.erase(waiting_.begin());
  }
  waiting_.push_back(op);
  return true;
}

// Goes back to where something that the step lacks is best got, and makes the steps from there on
// pending again. kNone stands for the conclusion.
bool Mender::SupplyEarlier(FlatOperatorId op) {
  const int end = draft_->size();
  const bool forced = draft_->Force(op);
  std::optional<Insertion> insertion;
  if (forced && !draft_->FlawsSince(end).empty()) {
    insertion = supplier_.Supply(*draft_, draft_->FlawsSince(end).front(), op);
  }
  draft_->Truncate(end);
  if (!insertion) return false;
  unedited_tail_ = std::min<int>(unedited_tail_, std::ssize(pending_));
  if (op != kNone) pending_.push_back(op);
  pending_.insert(pending_.end(), draft_->steps().rbegin(),
                  draft_->steps().rend() - insertion->point);
  pending_.push_back(insertion->op);
  draft_->Truncate(insertion->point);
  return true;
}

// Concludes the draft, and mends what it misses of the goal. False means give up.
bool Mender::Finish() {
  const bool allows_flaws = !original_->IsPlan();
  while (true) {
    draft_->Conclude();
    if (mending_ == Mending::kWait || draft_->FlawsSince(draft_->size()).empty()) return true;
    if (mending_ != Mending::kSupplyEarlier) break;
    if (allows_flaws && draft_->score() < limit_) return true;
    if (--mends_left_ < 0 || !SupplyEarlier(kNone)) {
      draft_->Conclude();
      return true;
    }
    if (!TakePending()) return false;
  }
  if (!allows_flaws && draft_->ScoreSoFar() > limit_ * kHopelessBeforeFinishing) return false;
  means_ends_.ReachGoal(*draft_, {kWorkForTheGoal, 1, in_batches_});
  draft_->Conclude();
  return true;
}

void Mender::Prune(Draft& draft) {
  needless_.LeaveOut(draft, pruned_);
  if (std::ssize(pruned_) == draft.size()) return;
  unpruned_ = draft.steps();
  const double score = draft.score();
  const bool had_flaws = !draft.IsPlan();
  draft.Rewrite(pruned_);
  const bool is_no_worse = draft.score() <= score && (had_flaws || draft.IsPlan());
  if (!is_no_worse) draft.Rewrite(unpruned_);
}

}  // namespace surefoot::search
