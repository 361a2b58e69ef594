#include "service/feedback/decide.hpp"

#include <algorithm>

#include "core/categories/name.hpp"
#include "storage/tables/history.hpp"

namespace thresher {
namespace {

// Gathers the facts that the rules need. The rules themselves are in core/feedback/rules.cpp.
class Decider : BatchContext {
 public:
  Decider(Transaction& transaction, const BatchContext& context, StoredRows rows)
      : BatchContext(context), transaction_(transaction), rows_(std::move(rows)) {}

  std::optional<Decision> decide(const Change& change, const std::optional<Delivery>& headers) {
    const MessageCopy* before = stored_copy(change);
    if (before == nullptr && !change.is_new) return std::nullopt;  // Another node has seen it go.
    Decision decision{&change, before != nullptr ? *before : MessageCopy{.arrival = change.message.arrival}};
    if (before != nullptr && before->id != change.id) decision.replaces = before->id;
    MessageCopy& copy = decision.copy;
    copy.id = change.id;
    copy.flags = change.message.flags;
    if (!is_recent(copy.copied_at)) copy.copied_at.reset();
    if (headers) {
      add_outcome(decision, *headers, before);
    } else {
      copy.kept_since = kept_since(change, before, {}, {});
    }
    // Once the wait is over, the copy has taught or has been left out of the import. The exception is a known
    // copy that was not opened this time, which a later sync will open.
    const bool is_left_for_later = before != nullptr && change.treatment == Treatment::record_only;
    if (!is_left_for_later && is_kept_long(copy.kept_since, kept_for, time)) copy.kept_since.reset();
    rows_.copies[copy.id] = copy;
    return decision;
  }

 private:
  // It may be stored under its old name.
  const MessageCopy* stored_copy(const Change& change) const {
    auto found = rows_.copies.find(change.id);
    if (found == rows_.copies.end() && change.replaces) found = rows_.copies.find(*change.replaces);
    return found == rows_.copies.end() ? nullptr : &found->second;
  }

  void add_outcome(Decision& decision, const Delivery& headers, const MessageCopy* before) {
    MessageCopy& copy = decision.copy;
    decision.delivery = delivery_id(headers, id_of(mailbox));
    MessageRecord& message = rows_.messages[decision.delivery];
    if (copy.delivery == DeliveryId::none) {
      copy.delivery = decision.delivery;
      ++message.copies;
    }
    copy.kept_since = kept_since(*decision.change, before, message.state, headers);
    decision.outcome =
        apply_rules(message.state, event_for(*decision.change, headers, before, copy, message));
    if (!decision.outcome.awaits_departure) {
      copy.copied_at.reset();
    } else if (before == nullptr || decision.change->is_undeleted) {
      copy.copied_at = time;
    }
    message.state = decision.outcome.state;
    decision.message = message;
  }

  FolderEvent event_for(const Change& change, const Delivery& headers, const MessageCopy* before,
                        const MessageCopy& after, const MessageRecord& message) {
    const FolderRole role = folder.record.role;
    const bool has_crossed = diff.removals.has_crossed_into(role, after);
    // An earlier sync may have come between the two halves of a move, and have seen the only other copy go.
    const bool left_earlier = message.copies == 1 && is_recent(message.departed);
    // Mail in Trash is known only by its time, which other mail can share. So while the message has another
    // copy that may be the source, Trash counts only if it could have got there from across Junk's border.
    const bool may_have_crossed =
        message.removed_from && (message.removed_from == FolderRole::junk) != (role == FolderRole::junk);
    const bool left_trash = diff.removals.has_left_trash(after) && (message.copies == 1 || may_have_crossed);
    const bool left_its_source = has_crossed || left_earlier || left_trash;
    const auto source = has_crossed ? (role == FolderRole::junk ? FolderRole::ordinary : FolderRole::junk)
                                    : message.removed_from;
    // Reading Junk's rows takes time, so it is skipped where the answer changes nothing.
    const bool lies_in_junk = !left_its_source && role != FolderRole::junk &&
                              message.state.last_role == FolderRole::junk && junk().contains(after.delivery);
    return {.kind = kind_of(change, before, after.delivery),
            .folder = role,
            .marked_by = headers.marked_by,
            .flags = after.flags,
            .flags_before = before != nullptr ? before->flags : MessageFlags(),
            .kept_long = is_kept_long(after.kept_since, kept_for, time),
            .age = time - after.arrival.value_or(time),
            .is_old = is_kept_long(after.arrival, kept_for, time),
            .since_last_sync = time - folder.last_sync,
            .left_its_source = left_its_source,
            .source = left_its_source ? source : std::nullopt,
            .lies_in_junk = lies_in_junk,
            .passed_through_junk = change.passed_through_junk,
            .is_new_marked_spam = new_marked_spam.contains(after.delivery),
            .is_restored = change.is_restored,
            .is_in_pulled_wave = headers.scan && rows_.pulled.contains(*headers.scan),
            .may_be_from_unopened = change.may_be_from_unopened,
            .enters_category_folder = before == nullptr && !folder.category.empty(),
            .has_folders_category = same_category(headers.category, folder.category),
            .is_beyond_import = change.treatment == Treatment::identify_only,
            .may_be_beyond_import = change.may_be_beyond_import,
            .may_be_unmoved = change.may_be_unmoved || folder.is_renamed};
  }

  FolderEvent::Kind kind_of(const Change& change, const MessageCopy* before, DeliveryId delivery) const {
    using enum FolderEvent::Kind;
    if (before != nullptr) {
      // An arrival that was waiting for its source to go is put to the rules again, unless its flags
      // now say more.
      const MessageFlags& flags = change.message.flags;
      const bool is_undecided =
          (is_recent(before->copied_at) || change.has_lost_original || change.is_undeleted) &&
          !flags.discarded && flags.not_junk == before->flags.not_junk && (!flags.junk || before->flags.junk);
      return is_undecided ? arrived : stayed;
    }
    if (change.treatment != Treatment::may_teach) return imported;
    const bool is_renamed =
        folder.is_renamed || (appeared_full(folder) && diff.in_vanished_folders.contains(delivery));
    return is_renamed ? moved_with_folder : arrived;
  }

  // The messages in Junk that are not flagged as deleted.
  const std::set<DeliveryId>& junk() {
    if (junk_) return *junk_;
    junk_.emplace();
    for (const FolderDiff& other : diff.folders) {
      if (other.record.role != FolderRole::junk) continue;
      const std::vector<CopyId> departures = ids_of(other.departures);
      for (const MessageCopy& copy : copies_in_folder(transaction_, other.record.id)) {
        if (!copy.flags.discarded && !std::ranges::binary_search(departures, copy.id))
          junk_->insert(copy.delivery);
      }
    }
    return *junk_;
  }

  std::optional<Time> kept_since(const Change& change, const MessageCopy* before, const MessageState& state,
                                 const Delivery& headers) const {
    if (kept_for == Duration::zero()) return std::nullopt;
    return start_of_keeping(
        state,
        {.folder = folder.record.role,
         .flags = change.message.flags,
         .flags_before = before != nullptr ? std::optional(before->flags) : std::nullopt,
         .since = before != nullptr ? before->kept_since : std::nullopt,
         .delivered = change.message.arrival.value_or(time),
         .is_imported = change.treatment == Treatment::import,
         .is_sent_by_user = is_sent_by(headers, mailbox.user),
         .is_marked_in_trial = headers.is_of_trial && headers.marked_by == MarkedBy::another_filter},
        time);
  }

  bool is_recent(std::optional<Time> moment) const { return moment && time < *moment + kLongestMove; }

  Transaction& transaction_;
  StoredRows rows_;  ///< With the decisions so far applied.
  std::optional<std::set<DeliveryId>> junk_;
};

}  // namespace

StoredRows stored_rows(Transaction& transaction, const BatchContext& context,
                       std::span<const ChangeWithHeaders> changes) {
  std::vector<CopyId> copies;
  std::vector<DeliveryId> deliveries;
  std::vector<ScanId> in_junk;
  for (const auto& [change, headers] : changes) {
    copies.push_back(change->id);
    if (change->replaces) copies.push_back(*change->replaces);
    if (headers) deliveries.push_back(delivery_id(*headers, id_of(context.mailbox)));
    if (headers && headers->scan && context.folder.record.role == FolderRole::junk)
      in_junk.push_back(*headers->scan);
  }
  StoredRows rows{.messages = find_messages(transaction, deliveries),
                  .pulled = pulled_among(transaction, in_junk)};
  for (const MessageCopy& copy : copies_in_folder(transaction, context.folder.record.id, std::move(copies))) {
    rows.copies[copy.id] = copy;
  }
  return rows;
}

std::vector<Decision> decide_changes(Transaction& transaction, const BatchContext& context, StoredRows rows,
                                     std::span<const ChangeWithHeaders> changes) {
  Decider decider(transaction, context, std::move(rows));
  std::vector<Decision> decisions;
  for (const auto& [change, headers] : changes) {
    if (const auto decision = decider.decide(*change, headers)) decisions.push_back(*decision);
  }
  return decisions;
}

void save_decisions(Transaction& transaction, const FolderRecord& folder,
                    std::span<const Decision> decisions) {
  std::vector<DeliveryId> discarded;
  std::vector<CopyId> replaced;
  std::vector<MessageCopy> copies;
  MessageRecords messages;
  for (const Decision& decision : decisions) {
    if (decision.replaces) replaced.push_back(*decision.replaces);
    if (decision.change->is_newly_discarded) discarded.push_back(decision.copy.delivery);
    copies.push_back(decision.copy);
    if (decision.delivery != DeliveryId::none) messages[decision.delivery] = decision.message;
  }
  delete_replaced(transaction, folder.id, replaced);
  save_copies(transaction, folder.id, copies);
  save_messages(transaction, messages);
  note_removals(transaction, folder.role, discarded);
}

}  // namespace thresher
