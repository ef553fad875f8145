// Reads the input as a PDDL domain and, from its last `(define`, a problem.

#include <cstdint>

#include "planner/formats/pddl.h"
#include "tests/fuzz/expectations.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::string_view domain = text.substr(0, text.rfind("(define"));

  const auto file = surefoot::ReadPddlDomain(domain, "domain");
  surefoot::Require((file.role != nullptr) == file.diagnostics.empty(), "a refusal has a reason");
  surefoot::RequireShowable(file.diagnostics);
  if (file.role != nullptr) surefoot::RequireWritable(file.definition);

  const auto problem =
      surefoot::ReadPddlProblem(text.substr(domain.size()), "problem", domain, "domain");
  surefoot::Require(problem.state.has_value() == problem.diagnostics.empty(),
                    "a refused problem has a reason");
  surefoot::RequireShowable(problem.diagnostics);
  surefoot::RequireShowable(problem.warnings);
  if (problem.state) surefoot::RequireRunnable(*problem.state);
  return 0;
}
