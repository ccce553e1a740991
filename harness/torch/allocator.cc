#include "harness/torch/allocator.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/alloc_cpu.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>

#include "harness/case/backend.h"

namespace atenfuzz {
namespace {

// NaN in every floating-point dtype.
constexpr int kUnwritten = 0xff;
// Blocks under 2^16 bytes are reused: the C library is slow at aligned ones.
constexpr size_t kSizeClasses = 17;
constexpr int kMostSpareBlocks = 16;

// As large as LibTorch's alignment, so that the data after it keeps that.
struct alignas(64) Header {
  size_t size;
  Header* next_spare;
  std::byte guard[48];
};

struct Spares {
  Header* first = nullptr;
  int count = 0;

  // OpenMP's threads come and go.
  ~Spares() {
    while (first != nullptr) c10::free_cpu(std::exchange(first, first->next_spare));
    count = kMostSpareBlocks;
  }
};

thread_local std::array<Spares, kSizeClasses> spares;
std::atomic<bool> overran = false;

size_t SizeClassOf(size_t size) { return std::bit_width(size | 255); }
Header* HeaderOf(void* data) { return static_cast<Header*>(data) - 1; }

bool IsIntact(void* data) {
  const Header& header = *HeaderOf(data);
  return std::memcmp(header.guard, kGuard.data(), sizeof(header.guard)) == 0 &&
         std::memcmp(static_cast<std::byte*>(data) + header.size, kGuard.data(), kGuardBytes) == 0;
}

void Free(void* data) {
  if (data == nullptr) return;
  Header* header = HeaderOf(data);
  if (!IsIntact(data)) {
    overran = true;
  } else if (const size_t size_class = SizeClassOf(header->size);
             size_class < kSizeClasses && spares[size_class].count < kMostSpareBlocks) {
    header->next_spare = std::exchange(spares[size_class].first, header);
    ++spares[size_class].count;
    return;
  }
  c10::free_cpu(header);
}

Header* NewBlock(size_t size) {
  const size_t size_class = SizeClassOf(size);
  if (size_class < kSizeClasses && spares[size_class].first != nullptr) {
    Spares& spare = spares[size_class];
    --spare.count;
    return std::exchange(spare.first, spare.first->next_spare);
  }
  const size_t room = size_class < kSizeClasses ? size_t{1} << size_class : size;
  // A size that is absurd must stay so, and not wrap.
  return static_cast<Header*>(c10::alloc_cpu(std::max(room, sizeof(Header) + room + kGuardBytes)));
}

class Allocator : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t size) override {
    if (size == 0) return {nullptr, nullptr, Free, c10::kCPU};
    Header* header = NewBlock(size);
    auto* data = reinterpret_cast<std::byte*>(header + 1);
    header->size = size;
    std::memcpy(header->guard, kGuard.data(), sizeof(header->guard));
    std::memset(data, kUnwritten, size);
    std::memcpy(data + size, kGuard.data(), kGuardBytes);
    return {data, data, Free, c10::kCPU};
  }

  c10::DeleterFnPtr raw_deleter() const override { return Free; }

  void copy_data(void* to, const void* from, size_t count) const override {
    default_copy_data(to, from, count);
  }
};

}  // namespace

GuardedAllocation::GuardedAllocation() : usual_(c10::GetCPUAllocator()) {
  static auto& allocator = *new Allocator;
  c10::SetCPUAllocator(&allocator);
  overran.store(false, std::memory_order_relaxed);
}

GuardedAllocation::~GuardedAllocation() { c10::SetCPUAllocator(usual_); }

bool GuardedAllocation::FoundOverrun(const c10::Storage& result) const {
  if (overran) return true;
  return result && result.data_ptr().get_deleter() == Free &&
         result.data_ptr().get_context() != nullptr && !IsIntact(result.data_ptr().get_context());
}

}  // namespace atenfuzz
