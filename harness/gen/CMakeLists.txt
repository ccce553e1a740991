atenfuzz_folder(gen USES atenfuzz_case)
