// Hands this process over to libFuzzer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace atenfuzz {

// `words` are a command line, the program's name first. An Engine must have been made.
[[noreturn]] void RunLibFuzzer(std::vector<std::string> words,
                               int (*run)(const uint8_t* data, size_t size));

}  // namespace atenfuzz
