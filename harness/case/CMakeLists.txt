atenfuzz_folder(case
  USES absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::statusor
       absl::str_format absl::strings absl::time nlohmann_json::nlohmann_json ${XXHASH_LIBRARY}
  TESTS_USE atenfuzz_testing)
