#include "storage/tables/corrections.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "platform/clock.hpp"
#include "storage/tables/lessons.hpp"

namespace thresher {
namespace {

constexpr std::chrono::hours kLargestClockError{1};
constexpr std::string_view kSelectJudged = "SELECT id, digest, verdict, score, decided_by FROM history ";

struct Correction {
  ScanId id{};
  Digest digest{};
  Verdict verdict = Verdict::unsure;
  int lowest_bin = 0;  ///< A stamp's rounded probability can stand for several bins.
  int highest_bin = 0;
};

// Unsure mail is delivered, so it is right for good mail.
Label label_against(Verdict verdict) {
  return verdict == Verdict::spam ? Label::ham : Label::spam;
}

Correction correction_in_history(const Row& row) {
  const int bin = score_bin_of(row.real(3), row.bytes(4));
  return {ScanId{row.integer(0)}, digest_from(row.bytes(1)), static_cast<Verdict>(row.integer(2)), bin, bin};
}

Correction correction_by_stamp(const Stamp& stamp, const Digest& digest) {
  const auto bin_at = [&](double error) {
    const double probability = std::clamp(stamp.probability + error, 0.0, 1.0);
    return score_bin_of(std::log(probability) - std::log1p(-probability));
  };
  return {stamp.id, digest, stamp.verdict, bin_at(-kStampRounding), bin_at(kStampRounding)};
}

void insert_corrections(Transaction& transaction, std::span<const Correction> corrections) {
  Batch batch;
  for (const auto& [id, digest, verdict, lowest_bin, highest_bin] : corrections)
    batch.add({id, blob_of(digest), verdict, lowest_bin, highest_bin});
  transaction.run_each("INSERT INTO corrections VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING", batch);
}

std::map<ScanId, Correction> stamped_scans(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch ids;
  for (const Lesson& lesson : lessons) {
    if (lesson.stamp) ids.add({lesson.stamp->id});
  }
  std::map<ScanId, Correction> scans;
  transaction.run_each(std::string(kSelectJudged) + "WHERE id = $1", ids,
                       [&](const Row& row) { scans[ScanId{row.integer(0)}] = correction_in_history(row); });
  return scans;
}

// Takes one message with this label off the tallies. Format 1 tallied by the hour, and a stamp does not
// tell whether the classifier was overruled.
std::optional<TallyKey> take_tallied(Tallies& tallies, const Correction& scan, std::optional<Label> label) {
  const Time time = time_of(scan.id);
  for (const Time start : {start_of_tally(time), Time(std::chrono::floor<std::chrono::hours>(time))}) {
    for (const auto& [lowest, highest] :
         {std::pair(scan.lowest_bin, scan.highest_bin), std::pair(kOverruledBin, kListedBin)}) {
      const auto end = tallies.lower_bound({start, scan.verdict, highest + 1});
      for (auto at = tallies.lower_bound({start, scan.verdict, lowest}); at != end; ++at) {
        if (at->first.label != label || at->second <= 0) continue;
        --at->second;
        return at->first;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void note_corrections(Transaction& transaction, std::span<const Lesson> lessons) {
  const ScanId oldest{transaction.integer("SELECT MIN(id) FROM history")};
  const ScanId newest{transaction.integer("SELECT MAX(id) FROM history")};
  const auto stamped = stamped_scans(transaction, lessons);
  const Time latest = now() + kLargestClockError;
  std::vector<Correction> corrections;
  Batch by_digest;
  for (const Lesson& lesson : lessons) {
    const auto note = [&](const Correction& scan) {
      if (lesson.label == label_against(scan.verdict)) corrections.push_back(scan);
    };
    const auto& stamp = lesson.stamp;
    const auto scan = stamp ? stamped.find(stamp->id) : stamped.end();
    if (scan != stamped.end() && scan->second.digest == lesson.digest) {
      note(scan->second);
    } else if (stamp && (stamp->id < oldest || stamp->id > newest) && time_of(stamp->id) < latest) {
      note(correction_by_stamp(*stamp, lesson.digest));
    } else if (newest != ScanId{}) {
      const bool was_marked = lesson.label == Label::ham;
      by_digest.add({blob_of(lesson.digest), was_marked ? Verdict::spam : Verdict::ham,
                     was_marked ? Verdict::spam : Verdict::unsure});
    }
  }
  // Of several scans of a message, it takes one that is corrected already, so as not to count twice.
  transaction.run_each(
      std::string(kSelectJudged) +
          "WHERE digest = $1 AND verdict IN ($2, $3) ORDER BY "
          "EXISTS (SELECT 1 FROM corrections WHERE corrections.id = history.id) DESC, id DESC "
          "LIMIT 1",
      by_digest, [&](const Row& row) { corrections.push_back(correction_in_history(row)); });
  insert_corrections(transaction, corrections);
}

void note_corrections_in_history(Transaction& transaction) {
  std::vector<Correction> corrections;
  transaction.run(std::string(kSelectJudged) + "WHERE (label = $1) = (verdict = $2)",
                  {Label::ham, Verdict::spam},
                  [&](const Row& row) { corrections.push_back(correction_in_history(row)); });
  insert_corrections(transaction, corrections);
}

Tallies with_corrections(Transaction& transaction, Tallies tallies) {
  if (tallies.empty()) return tallies;
  Tallies moved;
  std::set<ScanId> counted;
  const auto count = [&](const Row& row) {
    const Correction scan{.id = ScanId{row.integer(0)},
                          .verdict = static_cast<Verdict>(row.integer(1)),
                          .lowest_bin = static_cast<int>(row.integer(2)),
                          .highest_bin = static_cast<int>(row.integer(3))};
    if (!counted.insert(scan.id).second) return;
    const Label label = label_against(scan.verdict);
    const bool stands = row.integer(4) > 0;
    // Only format 1 stored labels in the tallies, and it may have counted this correction.
    auto key = take_tallied(tallies, scan, label);
    if (!key && stands) key = take_tallied(tallies, scan, std::nullopt);
    if (!key && stands) key = take_tallied(tallies, scan, label == Label::ham ? Label::spam : Label::ham);
    if (!key) return;
    key->label = stands ? std::optional(label) : std::nullopt;
    ++moved[*key];
  };
  // Those that fit the fewest bins choose first.
  transaction.run(
      "SELECT id, verdict, lowest_bin, highest_bin, CASE WHEN EXISTS (SELECT 1 FROM lessons WHERE "
      "lessons.label = CASE WHEN verdict = $2 THEN 0 ELSE 1 END AND lessons.digest = corrections.digest) "
      "THEN 1 ELSE 0 END AS stands FROM corrections WHERE id >= $1 "
      "ORDER BY stands DESC, highest_bin - lowest_bin",
      {make_scan_id(tallies.begin()->first.start, 0), Verdict::spam}, count);
  for (const auto& [key, messages] : moved) tallies[key] += messages;
  return tallies;
}

void delete_corrections(Transaction& transaction, Time end) {
  transaction.run("DELETE FROM corrections WHERE id < $1", {make_scan_id(end, 0)});
}

void delete_forgotten_corrections(Transaction& transaction) {
  transaction.run(
      "DELETE FROM corrections WHERE NOT EXISTS "
      "(SELECT 1 FROM lessons WHERE label IN (0, 1) AND lessons.digest = corrections.digest)");
}

}  // namespace thresher
