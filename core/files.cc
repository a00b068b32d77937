#include "core/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <random>
#include <system_error>

#include <absl/strings/match.h>
#include <absl/strings/str_format.h>

#include "core/status.h"

namespace fftprof {

namespace fs = std::filesystem;

FileDescriptor::~FileDescriptor() {
  if (valid()) close(descriptor_);
}

std::string SystemError() { return std::generic_category().message(errno); }

absl::Status WriteAll(int descriptor, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return Failed(SystemError());
    if (written > 0) bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadUpTo(int descriptor, size_t count) {
  constexpr size_t kChunk = size_t{1} << 16;
  std::string bytes;
  while (bytes.size() < count) {
    const size_t filled = bytes.size();
    bytes.resize(std::min(count, filled + kChunk));
    const ssize_t got = read(descriptor, bytes.data() + filled, bytes.size() - filled);
    if (got < 0 && errno != EINTR) return Failed(SystemError());
    bytes.resize(filled + std::max<ssize_t>(got, 0));
    if (got == 0) break;
  }
  return bytes;
}

std::optional<std::string> ReadSmallFile(const fs::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return std::nullopt;
  absl::StatusOr<std::string> contents = ReadUpTo(file.get(), size_t{16} << 20);
  if (!contents.ok()) return std::nullopt;
  return *std::move(contents);
}

absl::Status ReplaceFile(const fs::path& path, absl::string_view contents) {
  const std::string context = absl::StrCat("cannot write ", path.string());
  std::error_code error;
  // Renaming would replace a device, a pipe or a link instead of writing to it.
  const fs::file_status existing = fs::symlink_status(path, error);
  const bool direct = fs::exists(existing) && !fs::is_regular_file(existing);
  const std::string target =
      direct ? path.string() : absl::StrCat(path.string(), ".tmp", std::random_device()());
  const FileDescriptor file(open(target.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid()) return BadInput(context, ": ", SystemError());

  absl::Status status = WriteAll(file.get(), contents);
  if (!direct) {
    if (status.ok() && rename(target.c_str(), path.c_str()) != 0) status = Failed(SystemError());
    if (!status.ok()) unlink(target.c_str());
  }
  return WithContext(context, status);
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

fs::path CacheDirectory() {
  if (fs::path own = Variable("FFTPROF_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path base = Variable("XDG_CACHE_HOME"); !base.empty()) return base / "fftprof";
  if (const fs::path home = Variable("HOME"); !home.empty()) return home / ".cache" / "fftprof";
  return {};
}

CacheFile::CacheFile(absl::string_view kind, absl::string_view key)
    : heading_(absl::StrCat(key, "\n")) {
  if (const fs::path directory = CacheDirectory(); !directory.empty()) {
    path_ = directory / absl::StrFormat("%s-%016x", kind, std::hash<std::string>()(heading_));
  }
}

std::optional<std::string> CacheFile::Read() const {
  const std::optional<std::string> contents = ReadSmallFile(path_);
  if (!contents || !absl::StartsWith(*contents, heading_)) return std::nullopt;
  return contents->substr(heading_.size());
}

absl::Status CacheFile::Write(absl::string_view contents) const {
  if (path_.empty()) return Failed("neither HOME nor FFTPROF_CACHE_DIR is set");
  std::error_code error;
  fs::create_directories(path_.parent_path(), error);
  if (error) return Failed("cannot create ", path_.parent_path().string(), ": ", error.message());
  return ReplaceFile(path_, absl::StrCat(heading_, contents));
}

}  // namespace fftprof
