// Lets the fuzzer choose the role, the plans and every event of a run.

#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <iostream>

#include "tests/runs/random_run.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  const surefoot::testing::RandomRunReport report = surefoot::testing::PlayRandomRun(
      [&](int n) { return input.ConsumeIntegralInRange(0, n - 1); });
  if (report.broken_promise.empty()) return 0;
  std::cerr << "broken promise: " << report.broken_promise << "\n";
  std::abort();
}
