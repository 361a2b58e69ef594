#include "cli/run.hpp"

int main(int count, char** arguments) {
  return thresher::run_command_line({arguments + 1, arguments + count});
}
