#include "harness/case/hash.h"

#include <xxhash.h>

#include <fstream>
#include <string>

#include "harness/case/status_macros.h"

namespace atenfuzz {

uint64_t StableHash(absl::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

absl::StatusOr<uint64_t> HashFile(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(size_t{1} << 18, '\0');
  uint64_t hash = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    hash = XXH3_64bits_withSeed(block.data(), file.gcount(), hash);
  }
  if (!file.eof()) return Invalid(path.string(), ": cannot read");
  return hash;
}

}  // namespace atenfuzz
