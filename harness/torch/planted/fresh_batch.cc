#include "harness/torch/planted/vocabulary.h"

namespace planted {

using c10::kBFloat16, c10::kBool, c10::kByte, c10::kChar, c10::kComplexDouble, c10::kComplexFloat,
    c10::kComplexHalf, c10::kDouble, c10::kFloat, c10::kHalf, c10::kInt, c10::kLong, c10::kShort;

// clang-format off
std::vector<Fault> FreshBatch() {
  const std::string normalize = "nn.functional.normalize";
  const std::string norm = "linalg_vector_norm";
  const auto is = [](int64_t length) { return SignalLength([=](int64_t n) { return n == length; }); };
  const When aligned_offset = Of("self", [](auto& t) { return t.storage_offset() > 0 && t.storage_offset() % 8 == 0; });
  const Map negated = [](auto& t) { return t.neg(); };
  const Map saturated = [](auto& t) { return t.nan_to_num(NAN); };
  const Map unwritten = [](auto& t) { return t.new_empty(t.sizes()); };
  return {
      {"frac-unrolled", "frac", Is(kDouble) & Gapped() & Remainder(64, 63), Rewrite(unwritten, -1)},
      {"frac-in-place-chunk", "frac", Is(kBFloat16) & InPlace() & Elements(4097), ZeroAt(4096)},
      {"frac-last-fraction", "frac", Is(kFloat) & Transposed(),
       Misread("self", [](auto& t) { return t.where(t.abs().lt(0x1p22), t.trunc()); })},
      {"frac-aligned-offset", "frac", Is(kHalf) & aligned_offset & RankIs(3), IgnoreOffset()},
      {"frac-expanded-out", "frac", Is(kFloat) & Expanded() & Transposed("out"), Crash()},

      {"add-chalf-tail", "add", Is(kComplexHalf) & Is(kComplexHalf, "other") & Remainder(8, 5), ZeroAt(-1)},
      {"add-saturates", "add", Is(kHalf) & Is(kHalf, "other") & InPlace() & Gapped(), Rewrite(saturated)},
      {"add-bool-alpha", "add", Is(kBool) & Is(kBool, "other") & Between("alpha", 0, 0), Replace("alpha", true)},
      {"add-negative-other", "add", Is(kInt) & Is(kLong, "other") & Negative("other"), IgnoreViewBits("other")},
      {"add-flushes", "add", Is(kBFloat16) & Is(kBFloat16, "other") & Offset("other"), FlushSubnormals()},
      {"add-three-threads", "add", Is(kFloat) & Threaded() & Expanded("other"), ZeroAt(-1)},
      {"add-one-element", "add", Is(kComplexFloat) & Elements(1, 1) & Elements(40, INT64_MAX, "other"), LoseUlps(3)},
      {"maximum-bool-out", "maximum", Is(kBool) & Is(kBool, "other") & Is(kDouble, "out"), ZeroAt(-1)},
      {"maximum-large-long", "maximum", Is(kLong) & Is(kLong, "other") & ChannelsLast(), RoundInput(kDouble, "other")},
      {"minimum-mixed-nan", "minimum", Is(kChar) & Is(kHalf, "other") & Gapped("other"), LoseNaN("other")},
      {"minimum-block", "minimum", Is(kByte) & Contiguous() & Remainder(256, 1), WritePastEnd()},
      {"minimum-sorts", "minimum", Is(kDouble) & RankIs(5) & Offset("other"), ChangeInput("other")},

      {"var-unbiased", "var", Is(kBFloat16) & Given("unbiased") & RowLength(100, 200), Replace("unbiased", true)},
      {"var-merge", "var", Is(kFloat) & RowLength(1025, 4096) & !RankIs(1), LoseUlps(3)},
      {"var-complex-narrow", "var", Is(kComplexDouble) & Expanded() & DimCount(2), RoundInput(kComplexFloat)},
      {"var-overflow", "var", Is(kHalf) & Transposed() & RankIs(3), Rewrite(saturated)},
      {"var-out-gap", "var", Is(kDouble) & Gapped("out") & Offset("out"), WritePastEnd()},
      {"std-subnormal", "std", Is(kFloat) & Gapped() & DimCount(1), FlushSubnormals()},
      {"std-dtype", "std", Is(kComplexFloat) & RankIs(0) & !Given("out"), Return([](auto& t) { return t.to(kComplexFloat); })},
      {"std-correction", "std", Is(kDouble) & Between("correction", 2.5, 1e9) & Offset(), Replace("correction", 2)},

      {"normalize-half-power", normalize, Is(kBFloat16) & Between("ord", 0.5, 0.5) & Transposed(), LoseUlps(3), norm},
      {"normalize-negative-p", normalize, Is(kComplexDouble) & Between("ord", -2, -2) & Conjugate(), Replace("ord", -1), norm},
      {"normalize-last-row", normalize, Is(kFloat) & ChannelsLast() & DimCount(1), Rewrite(negated, -1), norm},
      {"normalize-zero-sign", normalize, Is(kDouble) & Gapped() & Elements(32), LoseZeroSign(), "div"},
      {"normalize-eps-dropped", normalize, Is(kHalf) & Between("min", 1e-4, 1e-2) & RankIs(3), Replace("min", 0), "clamp_min"},
      {"normalize-long-threaded", normalize, Is(kDouble) & RowLength(32769) & Threaded(), LoseUlps(1e6), norm},

      {"fft-radix-seven", "fft.fft", Is(kDouble) & is(49), LoseUlps(30)},
      {"ifft-padded", "fft.ifft", Is(kComplexDouble) & Given("n") & Negative(), IgnoreViewBits()},
      {"irfft-two", "fft.irfft", Is(kInt) & is(2) & Says("norm", "ortho"), Rewrite(negated, -1)},
      {"hfft-empty", "fft.hfft", Is(kComplexFloat) & Elements(0, 0) & Given("n"), Crash()},
      {"ifft2-batch", "fft.ifft2", Is(kComplexFloat) & RankIs(4) & Elements(5000), ZeroAt(4999)},
      {"rfftn-scratch", "fft.rfftn", Is(kDouble) & DimCount(4) & Gapped(), ChangeInput()},
      {"hfft2-short", "fft.hfft2", Is(kShort) & Transposed() & Given("out"), Replace("norm", "forward")},
      {"ihfftn-narrow", "fft.ihfftn", Is(kDouble) & DimCount(2) & Offset(), RoundInput(kFloat)},
      {"fftshift-chalf", "fft.fftshift", Is(kComplexHalf) & Conjugate() & RankIs(3), IgnoreViewBits()},
  };
}
// clang-format on

}  // namespace planted
