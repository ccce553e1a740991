#include "harness/torch/environment.h"

#include <ATen/Context.h>
#include <ATen/Version.h>
#include <dlfcn.h>
#include <torch/version.h>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "harness/case/json.h"

namespace atenfuzz {
namespace {

// Loading the library registers its kernels with the dispatcher.
absl::StatusOr<int> CountGpus() {
  const Path library = TorchLibrary().parent_path() / "libtorch_cuda.so";
  if (!std::filesystem::exists(library)) {
    return absl::UnavailableError("this LibTorch was built without CUDA");
  }
  if (dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr) {
    return absl::UnavailableError(dlerror());
  }
  const int count = static_cast<uint8_t>(at::detail::getCUDAHooks().deviceCount());
  if (count == 0) return absl::UnavailableError("CUDA finds no GPU");
  return count;
}

}  // namespace

std::string TorchVersion() { return TORCH_VERSION; }

Path TorchLibrary() {
  Dl_info info = {};
  dladdr(reinterpret_cast<void*>(&at::show_config), &info);
  return info.dli_fname;
}

std::vector<std::string> PresentDevices() {
  if (CountGpus().ok()) return {"cpu", "cuda"};
  return {"cpu"};
}

absl::Status OpenDevice(const std::string& name) {
  if (name == "cpu") return absl::OkStatus();
  absl::string_view number = name;
  uint32_t index = 0;
  if (name != "cuda" && !(absl::ConsumePrefix(&number, "cuda:") &&
                          absl::SimpleAtoi(number, &index) && absl::StrCat(index) == number)) {
    return Invalid("unknown device ", Excerpt(name), "; the devices are cpu, cuda and cuda:N");
  }
  const std::string missing = absl::StrCat("the device ", name, " is missing");
  ASSIGN_OR_RETURN(const int count, Within(missing, CountGpus()));
  if (std::cmp_greater_equal(index, count)) {
    return absl::UnavailableError(absl::StrCat(missing, ": CUDA finds ", count, " GPUs"));
  }
  return absl::OkStatus();
}

std::vector<std::string> GpuNames() {
  const absl::StatusOr<int> count = CountGpus();
  if (!count.ok()) return {};
  // The driver's own call: LibTorch's needs the CUDA toolkit's headers.
  using GetName = int (*)(char*, int, int);
  const auto get_name =
      reinterpret_cast<GetName>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDeviceGetName"));
  std::vector<std::string> names;
  for (int i = 0; get_name != nullptr && i < *count; ++i) {
    char name[256] = {};
    get_name(name, sizeof(name), i);
    names.emplace_back(name);
  }
  return names;
}

std::string CpuCapability() {
  const std::string name = absl::AsciiStrToLower(at::get_cpu_capability());
  return name == "no avx" ? "default" : name;
}

absl::Status CheckCpuCapability(absl::string_view name) {
  if (name != "default" && name != "avx2" && name != "avx512") {
    return Invalid("unknown CPU capability ", Excerpt(std::string(name)),
                   "; the capabilities are default, avx2 and avx512");
  }
  if ((name == "avx2" && !__builtin_cpu_supports("avx2")) ||
      (name == "avx512" && !__builtin_cpu_supports("avx512vl"))) {
    return absl::UnavailableError(absl::StrCat("this processor lacks ", name));
  }
  return absl::OkStatus();
}

std::string BuildConfiguration() { return at::show_config(); }

}  // namespace atenfuzz
