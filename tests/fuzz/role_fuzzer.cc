// Reads the input as a role file. A role that passes must be writable, and able to take steps.

#include <cstdint>

#include "tests/fuzz/expectations.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto file = surefoot::ReadRoleFile({reinterpret_cast<const char*>(data), size}, "fuzzed");
  surefoot::Require((file.role != nullptr) == file.diagnostics.empty(), "a refusal has a reason");
  surefoot::RequireShowable(file.diagnostics);
  if (file.role == nullptr) return 0;
  surefoot::RequireWritable(file.definition);
  const auto world = surefoot::World::Create(file.role);
  surefoot::Require(world.ok(), "a checked role has a world", world.status().ToString());
  surefoot::RequireRunnable(surefoot::State(*world));
  return 0;
}
