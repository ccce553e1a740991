atenfuzz_folder(engine USES atenfuzz_triage LibFuzzer::NoMain TESTS_USE atenfuzz_testing)
