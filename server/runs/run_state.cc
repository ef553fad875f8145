#include "server/runs/run_state.h"

#include "absl/strings/str_cat.h"
#include "planner/base/error.h"

namespace surefoot::server {

RunState::News RunState::CatchUp(const InstancePtr& now) {
  if (now == instance_) return {};
  std::vector<Slot> changed = Differences(*instance_, *now);
  if (!translated_ && now->numbering == instance_->numbering) {
    instance_ = now;
    return {.changed = std::move(changed)};
  }

  News news;
  State translated = state();
  if (now->head.last_removal != instance_->head.last_removal) {
    const ObjectTable& objects = translated.world().objects();
    const v1::ObjectChanges changes = ObjectDifferences(*instance_, *now);
    std::vector<ObjectId> removed;
    for (const std::string& name : changes.removed()) {
      const ObjectId object = objects.Find(name);
      if (object != kNoObject && !objects.IsDeclared(object)) removed.push_back(object);
    }
    if (!removed.empty()) translated.RemoveObjects(removed);
  }
  // A guard that says "all" must see an object from the moment that its addition is acknowledged.
  if (now->head.definition_revision != instance_->head.definition_revision) {
    const absl::StatusOr<std::shared_ptr<const World>> world =
        translated.world().WithObjects(FromMessage(now->DefinitionMessage().objects()));
    if (world.ok()) {
      translated.MoveTo(*world);
    } else {
      news.fit =
          Error(v1::ERROR_REASON_RUN_INTERRUPTED,
                absl::StrCat("the run's version of the role has no place for the new objects: ",
                             world.status().message()));
    }
  }
  for (const Slot slot : changed) {
    const NamedValue value = {now->world().SlotName(slot), now->state.Get(slot)};
    if (std::optional<Change> change = Locate(value, translated.world())) {
      news.changed.push_back(change->slot);
      translated.Set(change->slot, std::move(change->value));
    }
  }
  instance_ = now;
  translated_ = std::move(translated);
  return news;
}

void RunState::Follow(InstancePtr next, const Changes& changes) {
  instance_ = std::move(next);
  if (translated_) translated_->Apply(changes);
}

}  // namespace surefoot::server
