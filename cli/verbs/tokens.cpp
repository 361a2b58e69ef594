#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "core/text/printable.hpp"
#include "service/scanning/scan.hpp"

namespace thresher {
namespace {

void run_tokens(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  Inputs inputs;
  inputs.for_each(invocation.values("PATH"), [&](MailItem& item) -> Finish {
    const Extraction extraction = read_message(item.bytes, HashKey{}, settings).extraction;
    std::string lines;
    for (std::size_t i = 0; i < extraction.features.ids.size(); ++i)
      lines += printable(extraction.name(i)) + '\n';
    return [&, lines = std::move(lines)] { print_text(inputs.messages() > 1 ? '\n' + lines : lines); };
  });
  inputs.report();
}

}  // namespace

Command tokens_command() {
  return {.name = "tokens",
          .summary = "Print a message's features",
          .details = "One a line, with a blank line between messages. Needs no database.",
          .options = {kPathsOption},
          .examples = {{"tokens message.eml", "See a message as the classifier does."}},
          .run = run_tokens};
}

}  // namespace thresher
