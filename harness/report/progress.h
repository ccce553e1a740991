// A status line that is redrawn on a terminal, and is a plain line now and then in a log.
#pragma once

#include <cstdio>
#include <string>

#include "absl/strings/string_view.h"

namespace atenfuzz {

class Progress {
 public:
  explicit Progress(std::FILE* stream);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Clear(); }

  // Whether it is time for another Show.
  bool IsDue() const;
  void Show(const std::string& status);
  // A line that stays.
  void Say(absl::string_view line);

 private:
  void Clear();

  std::FILE* stream_;
  bool is_terminal_;
  double started_at_;
  double shown_at_;
};

// Replaces control characters but for line ends, so that a case's text cannot drive a terminal.
std::string Printable(absl::string_view text);

}  // namespace atenfuzz
