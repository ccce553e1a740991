atenfuzz_folder(engine USES atenfuzz_triage LibFuzzer::NoMain PRIVATELY_USES ${ZYDIS_LIBRARY}
                TESTS_USE atenfuzz_testing)
# A LibTorch built with -fsanitize=fuzzer-no-link reports its own counters through these.
target_link_options(atenfuzz_engine INTERFACE "LINKER:--export-dynamic-symbol=__sanitizer_cov_*"
                    "LINKER:--export-dynamic-symbol=__sancov_lowest_stack")
