atenfuzz_folder(bench USES atenfuzz_report PRIVATELY_USES benchmark::benchmark
                TESTS_USE atenfuzz_testing)
