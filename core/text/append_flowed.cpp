// Checking sixteen bytes at a time saves 5% of the time to parse a message and extract its features.
#include "core/text/ascii.hpp"
#include "core/text/lanes.hpp"

namespace thresher::ascii {

void append_flowed(std::string_view text, std::string& out) {
  if (out.empty() || is_blank(out.back())) text.remove_prefix(skip(text, 0, is_blank));
  // Most text has single spaces already, so it is copied in runs, up to the next other white space.
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (at + sizeof(Lanes) < text.size()) {
      const Lanes here = load_lanes(&text[at]);
      const Lanes next = load_lanes(&text[at + 1]);
      const std::size_t run =
          first_set((here >= 0) & ((here < ' ') | ((here == ' ') & (next >= 0) & (next <= ' '))));
      at += run;
      if (run == sizeof(Lanes)) continue;
    }
    const std::size_t end = skip(text, at, is_blank);
    if (end > at + 1 || (end > at && text[at] != ' ')) {
      out.append(text.substr(copied, at - copied)).push_back(' ');
      copied = end;
    }
    at = end + 1;
  }
  out.append(text.substr(copied));
}

}  // namespace thresher::ascii
