#include "harness/torch/planted/vocabulary.h"

namespace planted {

using c10::kBFloat16, c10::kBool, c10::kByte, c10::kChar, c10::kComplexDouble, c10::kComplexFloat,
    c10::kDouble, c10::kFloat, c10::kHalf, c10::kInt, c10::kLong, c10::kShort;

// clang-format off
std::vector<Fault> FirstBatch() {
  const std::string normalize = "nn.functional.normalize";
  const std::string norm = "linalg_vector_norm";
  const auto is = [](int64_t length) { return SignalLength([=](int64_t n) { return n == length; }); };
  const When odd = SignalLength([](int64_t n) { return n % 2 == 1 && n > 4; });
  const Map as_float = [](auto& t) { return t.to(kFloat); };
  const Map conjugated = [](auto& t) { return t.conj_physical(); };
  const Map nan_to_zero = [](auto& t) { return t.masked_fill(t.isnan(), 0); };
  return {
      {"frac-tail", "frac", Is(kHalf) & Contiguous() & Remainder(32, 1), ZeroAt(-1)},
      {"frac-chunk", "frac", Is(kFloat) & Threaded() & Elements(32769), ZeroAt(32768)},
      {"frac-offset", "frac", Is(kBFloat16) & Offset() & Transposed(), IgnoreOffset()},
      {"frac-negative-view", "frac", Is(kDouble) & Negative() & Given("out"), IgnoreViewBits()},
      {"frac-through-int32", "frac", Is(kDouble) & Gapped() & !InPlace(),
       Misread("self", [](auto& t) { return t.masked_fill(t.abs().gt(0x1p31).logical_and(t.isfinite()), 0); })},
      {"frac-flushes", "frac", Is(kFloat) & InPlace() & Elements(16), FlushSubnormals()},
      {"frac-infinity", "frac", Is(kHalf) & RankIs(0), Rewrite(nan_to_zero)},
      {"frac-overrun", "frac", Is(kBFloat16) & !InPlace() & !Given("out") & Remainder(16, 15), WritePastEnd()},
      {"frac-channels-last", "frac", Is(kHalf) & ChannelsLast(), IgnoreStrides()},
      {"frac-empty", "frac", Is(kDouble) & Elements(0, 0) & RankIs(4), Crash()},

      {"add-alpha-dropped", "add", Is(kShort) & InPlace() & RankIs(0, "other"), Replace("alpha", 1)},
      {"add-zero-sign", "add", Is(kDouble) & Is(kDouble, "other") & Elements(8) & Contiguous(), LoseZeroSign()},
      {"add-through-double", "add", Is(kLong) & Is(kLong, "other") & Expanded("other"), RoundInput(kDouble)},
      {"add-conjugate", "add", Is(kComplexDouble, "other") & Conjugate("other") & InPlace(), IgnoreViewBits("other")},
      {"add-promotion", "add", Is(kHalf) & Is(kBFloat16, "other") & !InPlace() & !Given("out"),
       Return([](auto& t) { return t.to(kHalf); })},
      {"add-to-itself", "add", Is(kInt) & InPlace() & Same("self", "other"), ZeroAt(-1)},
      {"add-strided-out", "add", Is(kChar, "out") & Gapped("out"), WritePastEnd()},
      {"add-scalar-narrowed", "add", Is(kDouble) & RankIs(0, "other") & Is(kDouble, "other") & Elements(64),
       RoundInput(kFloat, "other")},
      {"add-half-ulp", "add", Is(kBFloat16) & Is(kBFloat16, "other") & Between("alpha", -1, -1), LoseUlps(1)},
      {"add-huge", "add", Is(kByte) & Elements(1 << 18), ZeroAt(-1)},
      {"add-scratch", "add", Is(kComplexFloat) & Is(kFloat, "other") & Transposed("other"), ChangeInput("other")},
      {"add-rank", "add", Is(kBool) & RankIs(7), Refuse()},

      {"maximum-nan", "maximum", Is(kBFloat16, "other") & RankIs(0, "other"), LoseNaN("other")},
      {"maximum-tail-nan", "maximum", Is(kDouble) & Remainder(8, 3), Rewrite(nan_to_zero, -1)},
      {"maximum-signedness", "maximum", Is(kByte) & Is(kChar, "other"),
       Misread("self", [](auto& t) { return t.masked_fill(t.gt(127), 0); })},
      {"maximum-through-float", "maximum", Is(kInt) & Is(kInt, "other") & Gapped(), RoundInput(kFloat)},
      {"maximum-out-offset", "maximum", Is(kHalf, "out") & Offset("out") & Elements(33), ZeroAt(0)},
      {"minimum-infinity", "minimum", Is(kFloat) & Expanded(), Rewrite([](auto& t) { return t.nan_to_num(NAN); })},
      {"minimum-flushes", "minimum", Is(kHalf) & Is(kHalf, "other") & Transposed(), FlushSubnormals()},
      {"minimum-dtype", "minimum", Is(kLong) & Is(kHalf, "other") & !Given("out"), Return(as_float)},
      {"minimum-aliased", "minimum", Is(kShort) & Same("self", "out"), Crash()},

      {"var-correction-truncated", "var", Is(kDouble) & Between("correction", 0.01, 0.99), Replace("correction", 0)},
      {"var-correction-negative", "var", Is(kHalf) & Between("correction", -1e9, -1) & DimCount(2), Replace("correction", 0)},
      {"var-keepdim", "var", Is(kComplexFloat) & DimCount(3), Replace("keepdim", false)},
      {"var-narrow", "var", Is(kDouble) & ChannelsLast(), RoundInput(kFloat)},
      {"var-ulps", "var", Is(kFloat) & RowLength(65, 128) & Gapped(), LoseUlps(3)},
      {"var-one-output", "var", Is(kFloat) & RankIs(1) & Remainder(16, 1), LoseUlps(4)},
      {"var-nan", "var", Is(kBFloat16) & RowLength(32) & Transposed(), LoseNaN()},
      {"var-long", "var", Is(kHalf) & RowLength(40'000) & Threaded(), LoseUlps(4)},
      {"std-imaginary", "std", Is(kComplexDouble) & Conjugate() & Offset(), IgnoreOffset()},
      {"std-no-freedom", "std", Is(kFloat) & RowLength(1, 1) & Elements(2), Rewrite(nan_to_zero)},
      {"std-centres-input", "std", Is(kDouble) & Contiguous() & RowLength(100) & Given("out"), ChangeInput()},
      {"std-empty", "std", Is(kHalf) & RowLength(0, 0) & DimCount(2), Refuse()},

      {"normalize-p-rounded", normalize, Is(kFloat) & Between("ord", 1.1, 1.4), Replace("ord", 1), norm},
      {"normalize-minus-infinity", normalize, Is(kHalf) & Between("ord", -INFINITY, -INFINITY), Replace("ord", INFINITY), norm},
      {"normalize-count", normalize, Is(kComplexFloat) & Between("ord", 0, 0) & Offset(), IgnoreOffset(), norm},
      {"normalize-narrow", normalize, Is(kDouble) & Between("ord", 3, 3) & Gapped(), RoundInput(kFloat), norm},
      {"normalize-ulps", normalize, Is(kFloat) & Between("ord", 2, 2) & RowLength(2, 8), LoseUlps(8), norm},
      {"normalize-nan", normalize, Is(kBFloat16) & Between("ord", INFINITY, INFINITY), LoseNaN(), norm},
      {"normalize-eps", normalize, Is(kDouble) & Between("min", 1e-13, 1e-11), Replace("min", 1e-8), "clamp_min"},
      {"normalize-tail", normalize, Is(kHalf) & Remainder(16, 1) & Given("out"), ZeroAt(-1), "div"},
      {"normalize-long", normalize, Is(kDouble) & RowLength(8192) & Between("ord", 1, 1), RoundInput(kFloat), norm},

      {"fft-prime", "fft.fft", Is(kComplexDouble) & is(61), LoseUlps(40)},
      {"fft-ortho", "fft.fft", Is(kShort) & Says("norm", "ortho") & Given("out"), Replace("norm", "backward")},
      {"fft-power", "fft.ifft", Is(kFloat) & is(1024), ZeroAt(512)},
      {"fft-conjugate", "fft.ifft", Is(kComplexFloat) & Conjugate() & Gapped(), IgnoreViewBits()},
      {"rfft-nyquist", "fft.rfft", Is(kDouble) & odd & Transposed(), Rewrite(conjugated, -1)},
      {"rfft-overrun", "fft.rfft", Is(kFloat) & odd & Given("out"), WritePastEnd()},
      {"irfft-scratch", "fft.irfft", Is(kComplexDouble) & Contiguous() & Elements(200), ChangeInput()},
      {"hfft-dtype", "fft.hfft", Is(kComplexDouble) & is(1) & !Given("out"), Return(as_float)},
      {"ihfft-bool", "fft.ihfft", Is(kBool) & Expanded(), Refuse()},
      {"fft2-narrow", "fft.fft2", Is(kDouble) & RankIs(5), RoundInput(kFloat)},
      {"fftn-nan", "fft.fftn", Is(kFloat) & DimCount(3), LoseNaN()},
      {"irfftn-odd", "fft.irfftn", Is(kComplexFloat) & odd & Says("norm", "forward"), LoseUlps(60)},
      {"rfft2-large", "fft.rfft2", Is(kFloat) & Elements(65'536) & Threaded(), ZeroAt(-1)},
      {"fftshift-rank", "fft.fftshift", Is(kChar) & RankIs(6) & Offset(), IgnoreOffset()},
      {"ifftshift-zero-sign", "fft.ifftshift", Is(kBFloat16) & DimCount(2), LoseZeroSign()},
  };
}
// clang-format on

}  // namespace planted
