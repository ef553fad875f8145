#include "planner/planning/own_calls.h"

#include <algorithm>

namespace surefoot::search {

Concern ConcernOf(const Goal& goal, const Arguments& objects, const World& world) {
  Concern concern = Concern::kShared;
  for (const ObjectId own : goal.objects) {
    for (const ObjectId object : objects) {
      if (object == own) return Concern::kOwn;
      if (world.objects().TypeOf(object) == world.objects().TypeOf(own)) {
        concern = Concern::kAnothers;
      }
    }
  }
  return concern;
}

OwnCalls::OwnCalls(const CompiledRole& compiled, const World& world) : compiled_(compiled) {
  const Model& model = compiled.model();
  const ObjectTable& objects = world.objects();
  for (const Goal& goal : compiled.goals()) {
    for (const ObjectId object : goal.objects) {
      if (objects.Count(objects.TypeOf(object)) > kManyGoals) calls_about_.try_emplace(object);
    }
  }
  for (CallId call(0); call < std::ssize(model.calls); ++call) {
    const Arguments& arguments = model.calls[call].arguments;
    const auto* const first = std::ranges::find_if(
        arguments, [&](ObjectId object) { return calls_about_.contains(object); });
    (first == arguments.end() ? shared_calls_ : calls_about_[*first]).push_back(call);
  }
}

std::vector<Call> OwnCalls::For(const GoalSet& goals, std::span<const CallId> banned) const {
  const Model& model = compiled_.model();
  Arguments own;
  for (const int goal : goals) {
    const Arguments& objects = compiled_.goals()[goal].objects;
    own.insert(own.end(), objects.begin(), objects.end());
  }
  SortUnique(own);
  const auto is_anothers = [&](ObjectId object) {
    return calls_about_.contains(object) && !std::ranges::binary_search(own, object);
  };
  std::vector<CallId> ids = shared_calls_;
  for (const ObjectId object : own) {
    const auto about = calls_about_.find(object);
    if (about == calls_about_.end()) continue;
    for (const CallId call : about->second) {
      if (std::ranges::none_of(model.calls[call].arguments, is_anothers)) ids.push_back(call);
    }
  }
  std::ranges::sort(ids);
  std::vector<Call> calls;
  for (const CallId call : ids) {
    if (!std::ranges::binary_search(banned, call)) calls.push_back(model.calls[call]);
  }
  return calls;
}

}  // namespace surefoot::search
