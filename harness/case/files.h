// Whole files, with errors that name the file and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace atenfuzz {

using Path = std::filesystem::path;

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

absl::StatusOr<std::string> ReadFile(const Path& path);

// Whatever happens, power cuts included, the file then holds its old contents or all the new ones.
// Makes missing folders.
absl::Status WriteFile(const Path& path, absl::string_view contents);

absl::Status MakeFolder(const Path& path);

// `path` itself if it is not a folder; otherwise the files under it, sorted, less hidden ones.
absl::StatusOr<std::vector<Path>> ListFiles(const Path& path);

bool IsJsonFile(const Path& path);

}  // namespace atenfuzz
