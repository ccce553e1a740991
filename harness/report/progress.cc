#include "harness/report/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "harness/triage/process.h"

namespace atenfuzz {

Progress::Progress(std::FILE* stream)
    : stream_(stream),
      is_terminal_(isatty(fileno(stream)) != 0),
      started_at_(Now()),
      shown_at_(started_at_) {}

bool Progress::IsDue() const {
  const double interval =
      is_terminal_ ? 0.5 : std::clamp((shown_at_ - started_at_) / 4, 10.0, 300.0);
  return Now() - shown_at_ >= interval;
}

void Progress::Show(const std::string& status) {
  shown_at_ = Now();
  if (!is_terminal_) return Say(status);
  // A line that wraps cannot be erased.
  winsize size = {};
  ioctl(fileno(stream_), TIOCGWINSZ, &size);
  Clear();
  absl::FPrintF(stream_, "%s", status.substr(0, size.ws_col > 0 ? size.ws_col - 1 : 79));
  std::fflush(stream_);
}

void Progress::Say(absl::string_view line) {
  Clear();
  absl::FPrintF(stream_, "%s\n", Printable(line));
  std::fflush(stream_);
}

void Progress::Clear() {
  if (is_terminal_) std::fputs("\r\x1b[K", stream_);
}

std::string Printable(absl::string_view text) {
  std::string printable(text);
  std::ranges::replace_if(
      printable, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; }, '?');
  return printable;
}

}  // namespace atenfuzz
