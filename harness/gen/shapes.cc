#include "harness/gen/shapes.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace atenfuzz {
namespace {

// Vector widths, unrolled loops, blocks and the parallel grain are all powers of two, and kernels
// go wrong next to them.
int64_t NearPowerOfTwo(ByteSource& bytes, int64_t room) {
  const auto power =
      static_cast<int64_t>(std::bit_floor<uint64_t>(room) >> bytes.Pick({0, 0, 1, 2}));
  return std::clamp<int64_t>(power + bytes.Pick({1, 0, -1, 1, 3, 0}), 1, room);
}

}  // namespace

Dims DrawShape(ByteSource bytes, int min_rank, int64_t limit) {
  const int rank = std::max(min_rank, bytes.Weighted<int>({{1, 25},
                                                           {2, 30},
                                                           {3, 19},
                                                           {4, 12},
                                                           {0, 3},
                                                           {5, 5},
                                                           {6, 2},
                                                           {7, 2},
                                                           {kMaxDrawnRank, 2}}));
  Dims shape(rank, 1);
  if (rank == 0) return shape;
  const bool tiny = !bytes.Percent(88);
  const int64_t most = tiny ? std::min<int64_t>(limit, 16) : limit;
  int64_t room = bytes.Between(tiny ? 1 : (most + 2) / 3, most);
  const int longest = bytes.Percent(50) ? bytes.Below(rank) : rank - 1;
  const int empty = bytes.Percent(3) ? bytes.Below(rank) : -1;
  const bool balanced = bytes.Percent(40);
  for (int d = 0, left = rank; d < rank; ++d) {
    if (d == longest) continue;
    const double even_share = std::pow(static_cast<float>(room), 1.0F / left--);
    const double widest = balanced ? 1.5 * even_share : std::min(even_share + 1, 5.0);
    shape[d] = std::min(room, 1 + static_cast<int64_t>(widest * bytes.Below(256) / 256));
    room /= shape[d];
  }
  shape[longest] = bytes.Percent(35) ? NearPowerOfTwo(bytes, room) : room;
  if (empty >= 0) shape[empty] = 0;
  return shape;
}

Dims DrawBroadcastable(ByteSource& bytes, const Dims& shape) {
  const int dropped = bytes.Percent(40) ? bytes.Below(Rank(shape) + 1) : 0;
  const uint64_t squeezed = bytes.Bits(1);
  Dims smaller(shape.begin() + dropped, shape.end());
  for (int d = 0; d < Rank(smaller); ++d) {
    if (((squeezed >> d) & 1) != 0) smaller[d] = 1;
  }
  return smaller;
}

Dims DrawDistinctDims(ByteSource& bytes, int rank, int count) {
  ByteSource section = bytes.Section(kMaxDrawnRank + 1);
  const uint64_t from_end = section.Bits(1);
  Dims dims = Iota(rank);
  section.Shuffle(dims);
  dims.resize(count);
  for (int i = 0; i < count; ++i) {
    if (((from_end >> i) & 1) != 0) dims[i] -= rank;
  }
  return dims;
}

void SpoilDims(ByteSource& bytes, int rank, bool may_repeat, Dims& dims) {
  const int64_t bound = std::max(rank, 1);
  if (dims.empty()) dims.push_back(0);
  if (may_repeat && bytes.Percent(50)) {
    const int64_t other_name = dims[0] < 0 ? dims[0] + bound : dims[0] - bound;
    const int64_t repeated = bytes.Percent(50) ? other_name : dims[0];
    if (dims.size() == 1) dims.emplace_back();
    dims.back() = repeated;
  } else {
    dims[bytes.Below(Rank(dims))] = bytes.Pick<int64_t>({bound, -bound - 1, 64, INT64_MIN});
  }
}

}  // namespace atenfuzz
