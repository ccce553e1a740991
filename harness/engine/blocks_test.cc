#include "harness/engine/blocks.h"

#include <gmock/gmock.h>

#include <csignal>

#include "harness/testing/cases.h"
#include "harness/torch/environment.h"
#include "harness/triage/server.h"

namespace atenfuzz {
namespace {

using testing::HasSubstr;

// Breakpoints stay for good, so each test plants them in a process of its own.
absl::StatusOr<Json> Watching(const Path& library, const std::function<Json()>& body) {
  return InChild([&]() -> absl::StatusOr<Json> {
    RETURN_IF_ERROR(WatchBlocks(library, kKernelNamespace));
    return body();
  });
}

TEST(Blocks, EachCountsOnceAndChangesNoResult) {
  const Json news = Must(Watching(TorchLibrary(), [] {
    Json counts;
    for (const char* shape : {"3", "3", "3", "100"}) {
      const uint64_t before = BlocksReached();
      if (!JudgeOnLibTorch(MakeCase("frac", T("float32", shape, "1.25"))).faults.empty())
        return Json();
      counts.push_back(BlocksReached() - before);
    }
    return counts;
  }));
  EXPECT_GT(news.at(0), 0);
  EXPECT_EQ(news.at(2), 0) << "once the first call's set-up is behind it";
  EXPECT_GT(news.at(3), 0) << "the vector loop";
}

TEST(Blocks, SomeoneElsesTrapIsStillACrash) {
  EXPECT_THAT(Watching(TorchLibrary(), [] { return std::raise(SIGTRAP); }).status().ToString(),
              HasSubstr("SIGTRAP"));
}

TEST(Blocks, SaysWhyItCannotWatch) {
  const auto nothing = [] { return Json(); };
  EXPECT_THAT(Watching(TorchLibrary().parent_path() / "absent.so", nothing).status().ToString(),
              HasSubstr("not loaded"));
  const auto twice = [] { return WatchBlocks(TorchLibrary(), kKernelNamespace).ToString(); };
  EXPECT_THAT(Must(Watching(TorchLibrary(), twice)).get<std::string>(),
              HasSubstr("another tool uses SIGTRAP"));
}

}  // namespace
}  // namespace atenfuzz
