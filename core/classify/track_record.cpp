#include "core/classify/track_record.hpp"

namespace thresher {

void TrackRecord::add(const Appraisal& appraisal, int step) {
  if (appraisal.standing == Standing::waiting) return;
  lessons += step;
  if (appraisal.standing == Standing::set_aside) set_aside += step;
  doubt += step * appraisal.doubt;
}

double TrackRecord::error_rate(const Tuning& tuning) const {
  const double first_lessons = tuning.reliability.first_lessons;
  return (static_cast<double>(doubt) / 100 + first_lessons * tuning.reliability.first_error_rate) /
         (static_cast<double>(lessons) + first_lessons);
}

}  // namespace thresher
