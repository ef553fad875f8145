#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "planner/semantics/state.h"

namespace surefoot {

// The peer, GPGOAP, loaded from a shared library and set up for one role.
class Gpgoap {
 public:
  // Null, with a message on stderr, if the library will not load or cannot express the role.
  static std::unique_ptr<Gpgoap> Load(const std::string& library, const State& state);

  // The cost of its plan, or a negative number if it finds none.
  int MakePlan();

 private:
  struct Facts {
    int64_t values = 0;
    int64_t ignored = -1;
  };
  using PlanFunction = int(const void*, Facts, Facts, const char**, Facts*, int*);

  bool SetUp(void* library, const State& state);

  PlanFunction* plan_ = nullptr;
  // The library's own structure, which is opaque here, and a few kilobytes long.
  std::vector<int64_t> planner_ = std::vector<int64_t>(4096);
  Facts start_;
  Facts goal_;
};

}  // namespace surefoot
