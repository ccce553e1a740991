// Text in HTML and XML.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace atenfuzz {

// Safe as content and in a quoted attribute. What XML cannot hold, such as control characters and
// bytes that are not UTF-8, is replaced.
std::string Escape(absl::string_view text);

// A whole page, with the style that reports share. `title` is text; `body` is markup.
std::string HtmlPage(absl::string_view title, absl::string_view body);

}  // namespace atenfuzz
