#include "service/feedback/decide.hpp"

#include <algorithm>

#include "core/categories/name.hpp"

namespace thresher {
namespace {

// Gathers the facts that the rules ask for, and records their answers.
struct Decider {
  TrailId trail_id(const Delivery& delivery) const { return trail_of(delivery, id_of(mailbox)); }

  std::optional<Time> kept_since(const Change& change, const SeenMessage* before, const Trail& trail) const {
    if (settings.kept_for == Duration::zero()) return std::nullopt;
    return start_of_keeping(trail,
                            {.folder = folder.record.role,
                             .marks = change.message.marks,
                             .marks_before = before != nullptr ? std::optional(before->marks) : std::nullopt,
                             .since = before != nullptr ? before->kept_since : std::nullopt,
                             .delivered = change.message.arrival.value_or(time),
                             .is_imported = change.treatment == Change::Treatment::import},
                            time);
  }

  bool is_recent(std::optional<Time> moment) const { return moment && time < *moment + kLongestMove; }

  Sighting::Event event_of(const Change& change, const SeenMessage* before, TrailId trail) const {
    using enum Sighting::Event;
    if (before != nullptr) {
      const bool is_undecided = (is_recent(before->copied) || change.has_lost_original) &&
                                !change.message.marks.discarded &&
                                before->marks.not_junk == change.message.marks.not_junk;
      return is_undecided ? arrived : stayed;
    }
    if (change.treatment != Change::Treatment::observe) return imported;
    return folder.is_renamed || (came_full(folder) && plan.renamed.contains(trail)) ? carried : arrived;
  }

  // The copies that are not flagged as deleted, with their times of delivery.
  const std::map<TrailId, std::optional<Time>>& junk() {
    if (!in_junk) {
      in_junk.emplace();
      for (const FolderPlan& other : plan.folders) {
        if (other.record.role != FolderRole::junk) continue;
        const std::vector<SeenId> departures = ids_of(other.departures);
        for (const SeenMessage& message : seen_in_folder(transaction, other.record.id)) {
          if (!message.marks.discarded && !std::ranges::binary_search(departures, message.id))
            in_junk->emplace(message.trail, message.arrival);
        }
      }
    }
    return *in_junk;
  }

  // Whether the file that was delivered has turned up, and can only have come from the copies that we have
  // opened. What a restore brings is another file.
  bool is_delivered_file(const Change& change, const SeenMessage& copy) {
    return change.is_new && change.origin == FileOrigin::delivered && copy.arrival && !folder.is_replaced &&
           !came_full(folder) && std::ranges::all_of(plan.folders, [&](const FolderPlan& other) {
             return unopened_in_folder(transaction, other.record.id, *copy.arrival, *copy.arrival).empty();
           });
  }

  Sighting sighting_of(const Change& change, const Delivery& delivery, const SeenMessage* before,
                       const SeenMessage& after, const TrailRecord& record) {
    const FolderRole role = folder.record.role;
    // The last visit can have come between the two halves of a move, or it went by way of an ignored folder.
    const bool was_given_up =
        record.copies == 1 && (is_recent(record.departed) ||
                               (after.arrival <= record.departed && is_delivered_file(change, after)));
    const bool left_its_source = was_given_up || plan.losses.has_source_of(role, after);
    // Looking takes time, so it is left out where the answer changes nothing.
    const bool lies_in_junk = !left_its_source && role != FolderRole::junk &&
                              record.trail.last == FolderRole::junk && junk().contains(after.trail);
    return {.event = event_of(change, before, after.trail),
            .folder = role,
            .flagged = delivery.flagged,
            .marks = after.marks,
            .marks_before = before != nullptr ? before->marks : Marks(),
            .kept_long = is_kept_long(after.kept_since, settings, time),
            .age = time - after.arrival.value_or(time),
            .is_old = is_kept_long(after.arrival, settings, time),
            .since_last_look = time - folder.last_look,
            .left_its_source = left_its_source,
            .lies_in_junk = lies_in_junk,
            .passed_through_junk = change.was_in_junk,
            .is_newcomer = plan.newcomers.contains(after.trail),
            .is_restored = change.origin == FileOrigin::restored,
            .is_linked_from_junk = lies_in_junk && record.copies == 2 &&
                                   junk().at(after.trail) == after.arrival &&
                                   is_delivered_file(change, after)};
  }

  void apply_rules(const Change& change, const Delivery& delivery, const SeenMessage* before,
                   SeenMessage& after) {
    TrailRecord& record = decision.trails[trail_id(delivery)];
    if (after.trail == TrailId::none) {
      after.trail = trail_id(delivery);
      ++record.copies;
    }
    if (!is_sent_by(delivery, mailbox.user)) after.kept_since = kept_since(change, before, record.trail);
    const Step step = next_step(record.trail, sighting_of(change, delivery, before, after, record));
    after.copied = step.awaits_departure ? std::optional(after.copied.value_or(time)) : std::nullopt;
    const bool is_first_sight = record.trail.last == FolderRole::neutral && !change.was_in_junk;
    // Mail that a rule has filed by our own category header teaches nothing.
    const bool filed_by_us = is_first_sight && same_category(delivery.category, folder.category);
    const bool teaches_category = before == nullptr && !folder.category.empty() && !filed_by_us;
    if (change.treatment == Change::Treatment::remember || (change.was_passed_over && is_first_sight)) {
      // It is too old to teach a label, but a user has filed it if it comes from another folder.
      if (teaches_category && !change.was_passed_over_here && !folder.is_renamed) {
        decision.wishes.push_back({.change = &change, .teaches_category = true, .before = record.trail});
      }
      record.trail = {step.trail.last, record.trail.taught, step.trail.visited};
      return;
    }
    if (is_first_sight && step.trail.last == FolderRole::ordinary && delivery.flagged != Flagged::by_nobody) {
      decision.newcomers.insert(after.trail);
    }
    if (step.lesson || teaches_category) {
      decision.wishes.push_back({&change, step.lesson, step.presumed, teaches_category, record.trail});
    }
    record.trail = step.trail;
  }

  // Our record of the copy, which may be under its old name.
  const SeenMessage* record_of(const Change& change) {
    if (const auto found = seen.find(change.id); found != seen.end()) return &found->second;
    const auto old = change.replaces ? seen.find(*change.replaces) : seen.end();
    if (old == seen.end()) return nullptr;
    decision.replaced.push_back(old->first);
    return &old->second;
  }

  void observe(const Observation& observation) {
    const Change& change = *observation.change;
    const SeenMessage* before = record_of(change);
    if (before == nullptr && !change.is_new) return;  // Another node has seen it go.
    SeenMessage after = before != nullptr ? *before : SeenMessage{.arrival = change.message.arrival};
    after.id = change.id;
    after.marks = change.message.marks;
    after.kept_since.reset();
    if (!is_recent(after.copied)) after.copied.reset();
    if (observation.delivery) {
      apply_rules(change, *observation.delivery, before, after);
    } else {
      after.kept_since = kept_since(change, before, {});
    }
    // Its turn has come, or it is older than what the import takes.
    const bool can_wait = before != nullptr && change.treatment == Change::Treatment::note;
    if (!can_wait && is_kept_long(after.kept_since, settings, time)) after.kept_since.reset();
    seen[change.id] = after;
    decision.seen.push_back(after);
  }

  Transaction& transaction;
  const MailboxName& mailbox;
  const MailboxPlan& plan;
  const FolderPlan& folder;
  const FeedbackSettings& settings;
  Time time;
  std::map<SeenId, SeenMessage> seen;
  std::optional<std::map<TrailId, std::optional<Time>>> in_junk;
  Decision decision;
};

}  // namespace

Decision decide_changes(Transaction& transaction, const MailboxName& mailbox, const MailboxPlan& plan,
                        const FolderPlan& folder, std::span<const Observation> observations,
                        const FeedbackSettings& settings, Time time) {
  Decider decider{transaction, mailbox, plan, folder, settings, time};
  std::vector<SeenId> ids;
  std::vector<TrailId> trails;
  for (const auto& [change, delivery] : observations) {
    ids.push_back(change->id);
    if (change->replaces) ids.push_back(*change->replaces);
    if (delivery) trails.push_back(decider.trail_id(*delivery));
  }
  for (const SeenMessage& message : seen_in_folder(transaction, folder.record.id, std::move(ids))) {
    decider.seen[message.id] = message;
  }
  decider.decision.trails = find_trails(transaction, trails);
  for (const Observation& observation : observations) decider.observe(observation);
  return std::move(decider.decision);
}

}  // namespace thresher
