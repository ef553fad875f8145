#include "surefoot/binding.h"

#include <algorithm>
#include <iterator>

namespace surefoot::client {
namespace {

class StateField : public Field {
 public:
  explicit StateField(State& state) : state_(state) {}

  void TakeChanges(State& changes) override {
    for (const auto& [name, value] : state_) {
      const auto before = copy_.find(name);
      if (before != copy_.end() && SameValue(before->second, value)) continue;
      changes[name] = value;
      copy_[name] = value;
    }
    for (auto entry = copy_.begin(); copy_.size() > state_.size();) {
      if (state_.contains(entry->first)) {
        ++entry;
      } else {
        changes[entry->first].Clear();
        entry = copy_.erase(entry);
      }
    }
  }

  bool Set(const std::string& name, const v1::Value& value) override {
    state_[name] = value;
    copy_[name] = value;
    return true;
  }

  void Forget(const std::set<std::string>& objects) override {
    const auto is_removed = [&](const std::string& key) { return objects.contains(key); };
    for (State* state : {&state_, &copy_}) {
      for (auto entry = state->begin(); entry != state->end();) {
        const bool is_gone = std::ranges::any_of(KeysOf(entry->first), is_removed);
        entry = is_gone ? state->erase(entry) : std::next(entry);
      }
    }
  }

 private:
  State& state_;
  State copy_;
};

}  // namespace

std::shared_ptr<Field> FieldsIn(State& state) { return std::make_shared<StateField>(state); }

}  // namespace surefoot::client
