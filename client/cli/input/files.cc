#include "client/cli/input/files.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"

namespace surefoot::cli {
namespace {

// Above any reader's own limit. It stops an endless file, such as a device.
constexpr size_t kMostFileMebibytes = 64;

absl::Status FileError(const char* verb, const std::string& path) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot ", verb, " ", path, ": ", std::strerror(errno)));
}

}  // namespace

absl::StatusOr<v1::Source> ReadSource(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  v1::Source source;
  source.set_filename(path);
  std::array<char, 1 << 14> buffer;
  while (file) {
    file.read(buffer.data(), buffer.size());
    source.mutable_text()->append(buffer.data(), file.gcount());
    if (source.text().size() > kMostFileMebibytes << 20) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " is larger than ", kMostFileMebibytes, " MiB"));
    }
  }
  if (!file.eof()) return FileError("read", path);
  return source;
}

absl::Status WriteFile(const std::string& path, absl::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file.write(text.data(), std::ssize(text));
  file.close();
  return file ? absl::OkStatus() : FileError("write", path);
}

std::string PathBeside(const std::string& file, const std::string& path) {
  return (std::filesystem::path(file).parent_path() / path).string();
}

}  // namespace surefoot::cli
