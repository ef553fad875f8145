#include "client/cli/remote/results.h"

namespace surefoot::cli {

Exit Confirm(const Invocation& invocation, const google::protobuf::Message& response,
             const std::string& sentence) {
  if (invocation.json) {
    Out().Json(response);
  } else {
    Out().Line({sentence});
  }
  return Exit::kFine;
}

Exit PrintList(const Invocation& invocation, const google::protobuf::Message& response,
               const Table& table, const char* if_empty) {
  if (invocation.json) {
    Out().Json(response);
  } else if (table.empty()) {
    Err().Line({if_empty});
  } else {
    table.Print(Out());
  }
  return Exit::kFine;
}

}  // namespace surefoot::cli
