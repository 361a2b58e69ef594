#include "core/classify/summary.hpp"

#include <algorithm>
#include <array>

#include "core/bytes.hpp"

namespace thresher {

double Summary::confidence() const {
  constexpr double kLessonsForHalf = 4;
  const double lessons = std::min(shared().ham, shared().spam) + 1.0;
  return lessons / (lessons + kLessonsForHalf);
}

std::string encode_summary(const Summary& summary) {
  return std::string(bytes_of(std::array{summary}));
}

Summary decode_summary(std::string_view bytes) {
  const auto summaries = array_from<Summary>(bytes);
  if (summaries.size() != 1) throw Error(Fault::bad_data, "the model's summary has the wrong length");
  return summaries.front();
}

std::string missing_training(const Summary& summary) {
  std::string missing;
  const auto require = [&missing](std::uint32_t learnt, const char* label) {
    if (learnt >= kFewestLessons) return;
    missing +=
        (missing.empty() ? "needs " : " and ") + std::to_string(kFewestLessons - learnt) + " more " + label;
  };
  require(summary.shared().spam, "spam");
  require(summary.shared().ham, "ham");
  return missing;
}

}  // namespace thresher
