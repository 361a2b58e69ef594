#include "service/feedback/decide.hpp"

#include "core/categories/name.hpp"

namespace thresher {
namespace {

// Keeps a renamed or migrated archive from flooding the model with the mail of years ago.
constexpr std::chrono::days kOldestKeptMail{365};

struct Decider {
  TrailId trail_id(const Delivery& delivery) const {
    return TrailId{static_cast<std::int64_t>(delivery.fingerprint) ^
                   static_cast<std::int64_t>(id_of(mailbox))};
  }

  // The wait starts when we see the mail read, so that spam which is opened after a holiday is not
  // ham at once. Only mail that we have never seen unread counts from its arrival.
  std::optional<Time> kept_since(const Change& change, const SeenMessage* before, const Trail& trail) const {
    const FolderRole role = folder.record.role;
    if (!is_being_kept(role, change.message.marks) || trail.taught || settings.kept_for == Duration::zero()) {
      return std::nullopt;
    }
    if (before != nullptr) return is_being_kept(role, before->marks) ? before->kept_since : time;
    const Time arrival = std::min(change.message.arrival.value_or(time), time);
    if (change.treatment != Change::Treatment::import && arrival + kOldestKeptMail < time)
      return std::nullopt;
    return trail.last == FolderRole::neutral ? arrival : time;
  }

  Sighting::Event event_of(const Change& change, const SeenMessage* before, TrailId trail) const {
    if (before != nullptr) return Sighting::Event::stayed;
    if (change.treatment != Change::Treatment::observe) return Sighting::Event::imported;
    const bool is_renamed = came_full(folder) && plan.renamed.contains(trail);
    return is_renamed || plan.refiled.contains(trail) ? Sighting::Event::refiled : Sighting::Event::arrived;
  }

  // Where the message came from, which is not always where we last saw it.
  FolderRole origin_of(const Change& change, TrailId id, FolderRole last) const {
    const FolderRole role = folder.record.role;
    if (role == FolderRole::ordinary && last == FolderRole::neutral && change.was_in_junk) {
      return FolderRole::junk;
    }
    // It came into both at once: a rule made a copy, or the other folder only shows what is in Junk.
    if (role == FolderRole::junk && last == FolderRole::ordinary && plan.newcomers.contains(id)) {
      return FolderRole::neutral;
    }
    return last;
  }

  void apply_rules(const Change& change, const Delivery& delivery, const SeenMessage* before,
                   SeenMessage& after) {
    TrailRecord& record = decision.trails[trail_id(delivery)];
    if (after.trail == TrailId::none) {
      after.trail = trail_id(delivery);
      ++record.copies;
    }
    record.trail.last = origin_of(change, after.trail, record.trail.last);
    if (!is_sent_by(delivery, mailbox.user)) after.kept_since = kept_since(change, before, record.trail);
    const Step step = next_step(record.trail, {.event = event_of(change, before, after.trail),
                                               .folder = folder.record.role,
                                               .flagged = delivery.flagged,
                                               .marks = after.marks,
                                               .marks_before = before != nullptr ? before->marks : Marks(),
                                               .kept_long = is_kept_long(after.kept_since, settings, time)});
    if (change.treatment == Change::Treatment::remember) {
      record.trail.last = step.trail.last;
      return;
    }
    const bool is_first_sight = record.trail.last == FolderRole::neutral;
    if (is_first_sight && step.trail == Trail{FolderRole::ordinary} &&
        delivery.flagged != Flagged::by_nobody) {
      decision.newcomers.insert(after.trail);
    }
    // Mail that a rule has filed by our own category header teaches nothing.
    const bool filed_by_us = is_first_sight && same_category(delivery.category, folder.category);
    const bool teaches_category = before == nullptr && !folder.category.empty() && !filed_by_us;
    if (step.lesson || teaches_category) {
      decision.wishes.push_back({&change, step.lesson, step.presumed, teaches_category, record.trail});
    }
    record.trail = step.trail;
  }

  void observe(const Observation& observation) {
    const Change& change = *observation.change;
    const auto found = seen.find(change.id);
    const SeenMessage* before = found == seen.end() ? nullptr : &found->second;
    if (before == nullptr && !change.is_new) return;  // Another node has seen it go.
    SeenMessage after{change.id, change.message.marks, before != nullptr ? before->trail : TrailId::none};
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

  const MailboxName& mailbox;
  const MailboxPlan& plan;
  const FolderPlan& folder;
  const FeedbackSettings& settings;
  Time time;
  std::map<SeenId, SeenMessage> seen;
  Decision decision;
};

}  // namespace

Decision decide_changes(Transaction& transaction, const MailboxName& mailbox, const MailboxPlan& plan,
                        const FolderPlan& folder, std::span<const Observation> observations,
                        const FeedbackSettings& settings, Time time) {
  Decider decider{mailbox, plan, folder, settings, time};
  std::vector<SeenId> ids;
  std::vector<TrailId> trails;
  for (const auto& [change, delivery] : observations) {
    ids.push_back(change->id);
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
