#include "harness/cli/commands.h"

int main(int argc, char** argv) {
  return static_cast<int>(atenfuzz::Main({argv + 1, argv + argc}));
}
