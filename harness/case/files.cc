#include "harness/case/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "harness/case/status_macros.h"

namespace atenfuzz {
namespace {

absl::Status Failure(const Path& path, absl::string_view action, int error = errno) {
  return absl::UnavailableError(
      absl::StrCat(path.string(), ": cannot ", action, ": ", std::strerror(error)));
}

bool WriteAndSync(int file, absl::string_view contents) {
  while (!contents.empty()) {
    const ssize_t count = write(file, contents.data(), contents.size());
    if (count < 0) return false;
    contents.remove_prefix(count);
  }
  return fsync(file) == 0;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const Path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return Failure(path, "read");
  const absl::Cleanup closer = [file] { close(file); };
  std::error_code not_regular;
  const size_t size = std::filesystem::file_size(path, not_regular);
  std::string contents;
  while (std::max(not_regular ? 0 : size, contents.size()) <= kMaxFileBytes) {
    char chunk[1 << 16];
    const ssize_t count = read(file, chunk, sizeof(chunk));
    if (count < 0) return Failure(path, "read");
    if (count == 0) return contents;
    contents.append(chunk, count);
  }
  return Invalid(path.string(), ": the file is too large: the limit is ", kMaxFileBytes >> 20,
                 " MiB");
}

absl::Status MakeFolder(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? Failure(path, "make the folder", error.value()) : absl::OkStatus();
}

absl::Status WriteFile(const Path& path, absl::string_view contents) {
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  RETURN_IF_ERROR(MakeFolder(folder));
  const Path draft = folder / absl::StrCat(".", path.filename().string(), ".", getpid(), ".draft");
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) return Failure(path, "write");
  const absl::Cleanup closer = [file] { close(file); };
  if (!WriteAndSync(file, contents) || rename(draft.c_str(), path.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    return Failure(path, "write", error);
  }
  // The new name lasts only once its folder is on the disk.
  if (const int directory = open(folder.c_str(), O_RDONLY | O_CLOEXEC); directory >= 0) {
    fsync(directory);
    close(directory);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Path>> ListFiles(const Path& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) {
    if (error) return Failure(path, "read", error.value());
    return std::vector<Path>{path};
  }
  std::vector<Path> files;
  for (std::filesystem::recursive_directory_iterator entry(path, error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code broken_link;  // Reading it says so.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(broken_link)) {
      files.push_back(entry->path());
    }
  }
  if (error) return Failure(path, "list", error.value());
  std::ranges::sort(files);
  return files;
}

bool IsJsonFile(const Path& path) {
  return absl::EqualsIgnoreCase(path.extension().string(), ".json");
}

}  // namespace atenfuzz
