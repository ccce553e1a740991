atenfuzz_folder(torch USES atenfuzz_case PRIVATELY_USES LibTorch::LibTorch
                TESTS_USE atenfuzz_testing)
