#include "client/cpp/src/support.h"

#include <cxxabi.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <locale>
#include <memory>
#include <sstream>
#include <typeinfo>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace surefoot::client {

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.peek();  // A folder opens, and fails only here.
  if (file.fail()) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read ", path.string(), ": ", std::strerror(errno)));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::string ValidPrefix(const std::string& text, size_t limit) {
  const std::u8string bytes(text.begin(), text.begin() + std::min(limit, text.size()));
  const auto& utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  return text.substr(0, utf8.length(state, bytes.data(), bytes.data() + bytes.size(), limit));
}

bool IsUtf8(const std::string& text) {
  return std::ranges::all_of(text, absl::ascii_isascii) || ValidPrefix(text, text.size()) == text;
}

std::string RandomId() {
  absl::BitGen random;
  const auto word = [&] { return absl::Hex(absl::Uniform<uint64_t>(random), absl::kZeroPad16); };
  return absl::StrCat(word(), word());
}

absl::Status CurrentException() {
  const char* mangled = abi::__cxa_current_exception_type()->name();
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), &std::free);
  const char* type = demangled ? demangled.get() : mangled;
  try {
    throw;
  } catch (const std::exception& exception) {
    return absl::UnknownError(absl::StrCat(type, ": ", exception.what()));
  } catch (...) {
    return absl::UnknownError(absl::StrCat("an exception of the type ", type));
  }
}

}  // namespace surefoot::client
