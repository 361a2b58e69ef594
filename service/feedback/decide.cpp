#include "service/feedback/decide.hpp"

#include <algorithm>

#include "core/categories/name.hpp"

namespace thresher {
namespace {

// Gathers the facts that the rules ask for, and records their answers.
struct Decider {
  DeliveryId id_for(const Delivery& delivery) const { return delivery_id(delivery, id_of(mailbox)); }

  std::optional<Time> kept_since(const Change& change, const MessageCopy* before,
                                 const MessageState& state) const {
    if (settings.kept_for == Duration::zero()) return std::nullopt;
    return start_of_keeping(state,
                            {.folder = folder.record.role,
                             .flags = change.message.flags,
                             .flags_before = before != nullptr ? std::optional(before->flags) : std::nullopt,
                             .since = before != nullptr ? before->kept_since : std::nullopt,
                             .delivered = change.message.arrival.value_or(time),
                             .is_imported = change.treatment == Change::Treatment::import},
                            time);
  }

  bool is_recent(std::optional<Time> moment) const { return moment && time < *moment + kLongestMove; }

  FolderEvent::Kind kind_of(const Change& change, const MessageCopy* before, DeliveryId delivery) const {
    using enum FolderEvent::Kind;
    if (before != nullptr) {
      const bool is_undecided = (is_recent(before->copied) || change.has_lost_original) &&
                                !change.message.flags.discarded &&
                                before->flags.not_junk == change.message.flags.not_junk;
      return is_undecided ? arrived : stayed;
    }
    if (change.treatment != Change::Treatment::observe) return imported;
    return folder.is_renamed || (came_full(folder) && diff.renamed.contains(delivery)) ? carried : arrived;
  }

  // The copies that are not flagged as deleted, with their times of delivery.
  const std::map<DeliveryId, std::optional<Time>>& junk() {
    if (!in_junk) {
      in_junk.emplace();
      for (const FolderDiff& other : diff.folders) {
        if (other.record.role != FolderRole::junk) continue;
        const std::vector<CopyId> departures = ids_of(other.departures);
        for (const MessageCopy& message : copies_in_folder(transaction, other.record.id)) {
          if (!message.flags.discarded && !std::ranges::binary_search(departures, message.id))
            in_junk->emplace(message.delivery, message.arrival);
        }
      }
    }
    return *in_junk;
  }

  // Whether the file that was delivered has turned up, and can only have come from the copies that we have
  // opened. What a restore brings is another file.
  bool is_delivered_file(const Change& change, const MessageCopy& copy) {
    return change.is_new && change.origin == FileOrigin::delivered && copy.arrival && !folder.is_replaced &&
           !came_full(folder) && std::ranges::all_of(diff.folders, [&](const FolderDiff& other) {
             return unopened_in_folder(transaction, other.record.id, *copy.arrival, *copy.arrival).empty();
           });
  }

  FolderEvent event_for(const Change& change, const Delivery& delivery, const MessageCopy* before,
                        const MessageCopy& after, const MessageRecord& record) {
    const FolderRole role = folder.record.role;
    // The last sync can have come between the two halves of a move, or it went by way of an ignored folder.
    const bool was_given_up =
        record.copies == 1 && (is_recent(record.departed) ||
                               (after.arrival <= record.departed && is_delivered_file(change, after)));
    const bool left_its_source = was_given_up || diff.losses.has_source_of(role, after);
    // Looking takes time, so it is left out where the answer changes nothing.
    const bool lies_in_junk = !left_its_source && role != FolderRole::junk &&
                              record.state.last == FolderRole::junk && junk().contains(after.delivery);
    return {.kind = kind_of(change, before, after.delivery),
            .folder = role,
            .marked_by = delivery.marked_by,
            .flags = after.flags,
            .flags_before = before != nullptr ? before->flags : MessageFlags(),
            .kept_long = is_kept_long(after.kept_since, settings, time),
            .age = time - after.arrival.value_or(time),
            .is_old = is_kept_long(after.arrival, settings, time),
            .since_last_sync = time - folder.last_sync,
            .left_its_source = left_its_source,
            .lies_in_junk = lies_in_junk,
            .passed_through_junk = change.was_in_junk,
            .is_newcomer = diff.newcomers.contains(after.delivery),
            .is_restored = change.origin == FileOrigin::restored,
            .is_linked_from_junk = lies_in_junk && record.copies == 2 &&
                                   junk().at(after.delivery) == after.arrival &&
                                   is_delivered_file(change, after)};
  }

  void put_to_rules(const Change& change, const Delivery& delivery, const MessageCopy* before,
                    MessageCopy& after) {
    MessageRecord& record = decision.messages[id_for(delivery)];
    if (after.delivery == DeliveryId::none) {
      after.delivery = id_for(delivery);
      ++record.copies;
    }
    if (!is_sent_by(delivery, mailbox.user)) after.kept_since = kept_since(change, before, record.state);
    const RuleOutcome outcome = apply_rules(record.state, event_for(change, delivery, before, after, record));
    after.copied = outcome.awaits_departure ? std::optional(after.copied.value_or(time)) : std::nullopt;
    const bool is_first_sight = record.state.last == FolderRole::neutral && !change.was_in_junk;
    // Mail that a rule has filed by our own category header teaches nothing.
    const bool filed_by_us = is_first_sight && same_category(delivery.category, folder.category);
    const bool teaches_category = before == nullptr && !folder.category.empty() && !filed_by_us;
    if (change.treatment == Change::Treatment::remember || (change.was_passed_over && is_first_sight)) {
      // It is too old to teach a label, but a user has filed it if it comes from another folder.
      if (teaches_category && !change.was_passed_over_here && !folder.is_renamed) {
        decision.wishes.push_back({.change = &change, .teaches_category = true, .before = record.state});
      }
      record.state = {outcome.state.last, record.state.taught, outcome.state.past_roles};
      return;
    }
    if (is_first_sight && outcome.state.last == FolderRole::ordinary &&
        delivery.marked_by != MarkedBy::nobody) {
      decision.newcomers.insert(after.delivery);
    }
    if (outcome.lesson || teaches_category) {
      decision.wishes.push_back({&change, outcome.lesson, outcome.presumed, teaches_category, record.state});
    }
    record.state = outcome.state;
  }

  // Our record of the copy, which may be under its old name.
  const MessageCopy* record_of(const Change& change) {
    if (const auto found = seen.find(change.id); found != seen.end()) return &found->second;
    const auto old = change.replaces ? seen.find(*change.replaces) : seen.end();
    if (old == seen.end()) return nullptr;
    decision.replaced.push_back(old->first);
    return &old->second;
  }

  void observe(const Observation& observation) {
    const Change& change = *observation.change;
    const MessageCopy* before = record_of(change);
    if (before == nullptr && !change.is_new) return;  // Another node has seen it go.
    MessageCopy after = before != nullptr ? *before : MessageCopy{.arrival = change.message.arrival};
    after.id = change.id;
    after.flags = change.message.flags;
    after.kept_since.reset();
    if (!is_recent(after.copied)) after.copied.reset();
    if (observation.delivery) {
      put_to_rules(change, *observation.delivery, before, after);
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
  const MailboxDiff& diff;
  const FolderDiff& folder;
  const FeedbackSettings& settings;
  Time time;
  std::map<CopyId, MessageCopy> seen;
  std::optional<std::map<DeliveryId, std::optional<Time>>> in_junk;
  Decision decision;
};

}  // namespace

Decision decide_changes(Transaction& transaction, const MailboxName& mailbox, const MailboxDiff& diff,
                        const FolderDiff& folder, std::span<const Observation> observations,
                        const FeedbackSettings& settings, Time time) {
  Decider decider{transaction, mailbox, diff, folder, settings, time};
  std::vector<CopyId> ids;
  std::vector<DeliveryId> messages;
  for (const auto& [change, delivery] : observations) {
    ids.push_back(change->id);
    if (change->replaces) ids.push_back(*change->replaces);
    if (delivery) messages.push_back(decider.id_for(*delivery));
  }
  for (const MessageCopy& message : copies_in_folder(transaction, folder.record.id, std::move(ids))) {
    decider.seen[message.id] = message;
  }
  decider.decision.messages = find_messages(transaction, messages);
  for (const Observation& observation : observations) decider.observe(observation);
  return std::move(decider.decision);
}

}  // namespace thresher
