#include "harness/torch/tensors.h"

#include <c10/core/CPUAllocator.h>

#include <algorithm>
#include <array>

#include "harness/case/backend.h"

namespace atenfuzz {
namespace {

// In the order of DType.
constexpr std::array<c10::ScalarType, kDTypeCount> kScalarTypes = {
    c10::kBool,        c10::kByte,         c10::kChar,         c10::kShort, c10::kInt,
    c10::kLong,        c10::kHalf,         c10::kBFloat16,     c10::kFloat, c10::kDouble,
    c10::kComplexHalf, c10::kComplexFloat, c10::kComplexDouble};

c10::Storage MovedTo(const c10::Storage& storage, c10::Device device) {
  if (storage.device() == device) return storage;
  const View bytes = View::Contiguous(DType::kUInt8, {static_cast<int64_t>(storage.nbytes())});
  return MakeTensor(storage, bytes).to(device).storage();
}

}  // namespace

c10::ScalarType ToScalarType(DType dtype) { return kScalarTypes[static_cast<size_t>(dtype)]; }

std::optional<DType> ToDType(c10::ScalarType type) {
  const auto* found = std::ranges::find(kScalarTypes, type);
  if (found == kScalarTypes.end()) return std::nullopt;
  return static_cast<DType>(found - kScalarTypes.begin());
}

c10::Storage MakeStorage(const Storage& storage, c10::Device device) {
  const c10::Storage host(c10::Storage::use_byte_size_t(),
                          static_cast<int64_t>(storage.bytes() + kGuardBytes),
                          c10::GetCPUAllocator(), /*resizable=*/true);
  auto* bytes = static_cast<std::byte*>(host.mutable_data());
  storage.Fill(bytes);
  std::fill_n(bytes + storage.bytes(), kGuardBytes, kGuardByte);
  return MovedTo(host, device);
}

at::Tensor MakeTensor(c10::Storage storage, const View& view) {
  const c10::DispatchKey key =
      c10::computeDispatchKey(std::nullopt, c10::kStrided, storage.device());
  auto impl =
      c10::make_intrusive<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key),
                                           c10::scalarTypeToTypeMeta(ToScalarType(view.dtype)));
  impl->set_sizes_and_strides(c10::IntArrayRef(view.shape.data(), view.shape.size()),
                              c10::IntArrayRef(view.strides.data(), view.strides.size()),
                              view.offset);
  impl->_set_conj(view.conj);
  impl->_set_neg(view.neg);
  return at::Tensor(std::move(impl));
}

c10::Storage OnHost(const c10::Storage& storage) { return MovedTo(storage, c10::kCPU); }

View ViewOf(const at::Tensor& tensor) {
  return {.dtype = ToDType(tensor.scalar_type()).value_or(DType::kFloat32),
          .shape = Dims(tensor.sizes().begin(), tensor.sizes().end()),
          .strides = Dims(tensor.strides().begin(), tensor.strides().end()),
          .offset = tensor.storage_offset(),
          .conj = tensor.is_conj(),
          .neg = tensor.is_neg()};
}

}  // namespace atenfuzz
