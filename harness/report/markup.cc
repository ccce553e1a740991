#include "harness/report/markup.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "harness/case/json.h"
#include "harness/report/progress.h"

namespace atenfuzz {
namespace {

constexpr absl::string_view kPage = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>$0</title>
<style>
:root { color-scheme: light dark; --line: #8884; --shade: #8881; --bad: #d33a2c; --good: #2a8a4a;
        --dim: #7a7f87; --ink: #3572d6; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 78rem; margin: 0 auto; padding: 1rem 1.5rem 3rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--line); }
pre, code { font: 13px/1.4 ui-monospace, monospace; }
pre { background: var(--shade); padding: .6rem .8rem; overflow: auto; max-height: 26rem; margin: .5rem 0; }
summary { cursor: pointer; overflow-wrap: anywhere; }
.finding { border: 1px solid var(--line); border-radius: 6px; padding: .5rem .9rem; margin: .6rem 0; }
.finding > summary { font-weight: 600; }
.tag { font-size: 12px; font-weight: 600; border: 1px solid; border-radius: 4px; padding: 0 .4em;
       margin-right: .5em; white-space: nowrap; }
.bad { color: var(--bad); } .good { color: var(--good); } .dim, small { color: var(--dim); }
.wide { overflow-x: auto; }
table { border-collapse: collapse; }
th, td { padding: .2rem .6rem; text-align: left; vertical-align: top; }
th { white-space: nowrap; }
td { overflow-wrap: anywhere; }
.grid { font-size: 13px; font-variant-numeric: tabular-nums; }
.grid th, .grid td { border: 1px solid var(--line); padding: .2rem .4rem; }
.grid td { text-align: right; white-space: nowrap; }
figure { display: inline-block; margin: .5rem 1.5rem .5rem 0; max-width: 100%; vertical-align: top; }
svg { max-width: 100%; height: auto; font-size: 11px; fill: currentColor; }
</style></head><body>
<h1>$0</h1>
$1</body></html>
)";

}  // namespace

std::string Escape(absl::string_view text) {
  // The JSON library is the one here that repairs UTF-8.
  const std::string valid =
      Json::parse(Json(std::string(text)).dump(-1, ' ', false, Json::error_handler_t::replace));
  return absl::StrReplaceAll(Printable(valid), {{"&", "&amp;"},
                                                {"<", "&lt;"},
                                                {">", "&gt;"},
                                                {"\"", "&quot;"},
                                                {"'", "&#39;"},
                                                {"\uFFFE", "?"},
                                                {"\uFFFF", "?"}});
}

std::string HtmlPage(absl::string_view title, absl::string_view body) {
  return absl::Substitute(kPage, Escape(title), body);
}

}  // namespace atenfuzz
