#include "harness/engine/blocks.h"

#include <Zydis/Zydis.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>

#include "absl/strings/match.h"
#include "harness/case/status_macros.h"
#include "harness/engine/symbols.h"

namespace atenfuzz {
namespace {

constexpr uint8_t kBreakpoint = 0xcc;

struct Watch {
  std::vector<Function> functions;
  std::vector<std::atomic<bool>> entered;
  ZydisDecoder decoder;
};

Watch* watch = nullptr;
std::atomic<uint64_t> reached = 0;

// Most functions never run, so a function's blocks are found when it first does.
void PlantInside(const Function& function) {
  ZydisDecodedInstruction instruction;
  for (size_t next = 0; next < function.size;) {
    const ZyanStatus decoded = ZydisDecoderDecodeInstruction(
        &watch->decoder, nullptr, function.original + next, function.size - next, &instruction);
    if (ZYAN_FAILED(decoded)) return;
    next += instruction.length;
    // The cases of a switch follow jumps, and nothing in the code names them.
    const bool is_branch = instruction.meta.category == ZYDIS_CATEGORY_COND_BR;
    if (!is_branch && instruction.meta.category != ZYDIS_CATEGORY_UNCOND_BR) continue;
    for (const size_t block : {next, is_branch ? next + instruction.raw.imm[0].value.s : next}) {
      if (block > 0 && block < function.size) function.code[block] = kBreakpoint;
    }
  }
}

void OnTrap(int /*signal*/, siginfo_t* /*info*/, void* context) {
  greg_t& resume_at = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  auto* address = reinterpret_cast<uint8_t*>(resume_at) - 1;  // NOLINT(performance-no-int-to-ptr)
  const auto after = std::ranges::upper_bound(watch->functions, address, {}, &Function::code);
  const ptrdiff_t index = after - watch->functions.begin() - 1;
  const Function& function = watch->functions[std::max<ptrdiff_t>(index, 0)];
  const size_t offset = address - function.code;
  if (offset >= function.size || function.original[offset] == kBreakpoint) {
    // Not ours, so it is a crash like any other.
    std::signal(SIGTRAP, SIG_DFL);
    std::raise(SIGTRAP);
    return;
  }
  if (!watch->entered[index].exchange(true)) PlantInside(function);
  *address = function.original[offset];
  --resume_at;
  ++reached;
}

absl::Status CheckTrapsAreFree() {
  struct sigaction current = {};
  sigaction(SIGTRAP, nullptr, &current);
  const bool traced =
      !absl::StrContains(ReadFile("/proc/self/status").value_or(""), "TracerPid:\t0\n");
  return current.sa_handler != SIG_DFL || traced
             ? Invalid("a debugger or another tool uses SIGTRAP")
             : absl::OkStatus();
}

}  // namespace

absl::Status WatchBlocks(const Path& library, absl::string_view part) {
  RETURN_IF_ERROR(CheckTrapsAreFree());
  ASSIGN_OR_RETURN(std::vector<Function> functions, FindFunctions(library, part));
  uint8_t* first = functions.front().code;
  first -= reinterpret_cast<uintptr_t>(first) % getpagesize();
  const size_t span = functions.back().code + functions.back().size - first;
  if (mprotect(first, span, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return Invalid("this system does not let code be written: ", std::strerror(errno));
  }
  const size_t count = functions.size();
  watch = new Watch{std::move(functions), std::vector<std::atomic<bool>>(count)};
  ZydisDecoderInit(&watch->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  struct sigaction action = {};
  action.sa_sigaction = OnTrap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  for (const Function& function : watch->functions) *function.code = kBreakpoint;
  return absl::OkStatus();
}

uint64_t BlocksReached() { return reached.load(std::memory_order_relaxed); }

}  // namespace atenfuzz
