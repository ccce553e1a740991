atenfuzz_folder(refs TESTS_USE ${MPFR_LIBRARY})
# The transforms see only finite numbers, so a complex product needs no check for NaN.
target_compile_options(atenfuzz_refs PRIVATE -fcx-limited-range)
