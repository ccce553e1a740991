#include "harness/cli/case_files.h"

#include <algorithm>

#include "harness/case/case_json.h"
#include "harness/cli/flags.h"
#include "harness/ops/fuzz_input.h"
#include "harness/torch/environment.h"

namespace atenfuzz {
namespace {

constexpr absl::string_view kOtherExtensions[] = {".py",  ".cc",   ".md", ".txt",
                                                  ".log", ".html", ".xml"};

absl::Status ReadJsonCase(const Json& json, const Path& path, CaseFile& file) {
  if (IsKnownFinding(json)) {
    ASSIGN_OR_RETURN(file.known, KnownFindingFromJson(json, path.stem().string()));
    file.calls = {file.known->example};
  } else {
    ASSIGN_OR_RETURN(file.calls.emplace_back(), CaseFromJson(json));
  }
  const std::string& capability = file.calls[0].cpu_capability;
  return capability.empty() ? absl::OkStatus() : CheckCpuCapability(capability);
}

}  // namespace

absl::StatusOr<std::vector<Path>> CaseFiles::Under(const Path& path) {
  ASSIGN_OR_RETURN(std::vector<Path> files, ListFiles(path));
  std::erase_if(files, [&](const Path& file) {
    return file != path && (file.filename() == "summary.json" ||
                            std::ranges::count(kOtherExtensions, file.extension().string()) > 0);
  });
  return files;
}

absl::StatusOr<CaseFile> CaseFiles::Read(const Path& path) const {
  CaseFile file;
  if (IsJsonFile(path)) {
    ASSIGN_OR_RETURN(const Json json, ReadJsonFile(path));
    RETURN_IF_ERROR(Within(path.string(), ReadJsonCase(json, path, file)));
    if (absl::GetFlag(FLAGS_device).empty()) return file;
  } else {
    ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
    file.calls = {Decode({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()})};
  }
  file.calls.resize(devices_.size(), Case(file.calls[0]));
  for (size_t i = 0; i < devices_.size(); ++i) file.calls[i].device = devices_[i];
  return file;
}

}  // namespace atenfuzz
