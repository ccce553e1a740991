#include "harness/engine/libfuzzer.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "harness/ops/fuzz_input.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const uint8_t*, size_t));

namespace atenfuzz {

void RunLibFuzzer(std::vector<std::string> words, int (*run)(const uint8_t* data, size_t size)) {
  // Of two values for a flag the later wins, so these are only defaults. The counters say that
  // something is new and not what, which leaves nothing for the entropic schedule to weigh.
  words.insert(words.begin() + 1,
               {absl::StrCat("-max_len=", kInputBytes), "-entropic=0", "-mutate_depth=16"});
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  int argc = static_cast<int>(words.size());
  char** argv = pointers.data();
  std::exit(LLVMFuzzerRunDriver(&argc, &argv, run));
}

}  // namespace atenfuzz
