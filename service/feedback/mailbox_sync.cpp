#include "service/feedback/mailbox_sync.hpp"

#include <algorithm>

#include "service/feedback/renamed_user.hpp"
#include "service/learning/learn.hpp"
#include "service/sent/records.hpp"
#include "storage/tables/erasures.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/owners.hpp"
#include "storage/tables/trial.hpp"

namespace thresher {
namespace {

constexpr std::size_t kOpenedMessagesPerBatch = 1024;
constexpr std::size_t kRowsPerBatch = 8192;
constexpr std::size_t kMostSentRead = 500;
// A client may date its copy a little before it stores it.
constexpr std::chrono::hours kLatestSentCopy{1};

std::size_t import_share(std::int64_t total, std::size_t mailbox_count) {
  constexpr std::size_t kOneOfEachLabel = 2;
  return total == 0 ? 0 : std::max(total / mailbox_count, kOneOfEachLabel);
}

// Ids that history cannot hold are left out, or their rows would never be pruned.
OtherVerdicts other_verdicts_in(std::span<const ChangeWithHeaders> changes, Duration keep_history,
                                Time time) {
  OtherVerdicts verdicts;
  for (const auto& [change, headers] : changes) {
    if (!headers || !headers->is_of_trial || !headers->scan) continue;
    if (std::chrono::abs(time - time_of(*headers->scan)) >= keep_history) continue;
    verdicts.emplace_back(*headers->scan, headers->marked_by == MarkedBy::nobody ? Label::ham : Label::spam);
  }
  return verdicts;
}

}  // namespace

MailboxSync::MailboxSync(SourceContext& source, Mailbox& mailbox, const MailboxName& name,
                         std::size_t mailbox_count, Time time, const Owners& owners)
    : source_(source), mailbox_(mailbox), name_(name), time_(time) {
  const auto compare = [&] {
    return diff_mailbox(source.store, mailbox, name, owners, delivery_id_reader(), source.settings->feedback,
                        import_share(source.settings->feedback.import, mailbox_count), time);
  };
  diff_ = compare();
  // The lessons go first, because the move is no longer recognised once the records have followed.
  for (const FolderRecord& former : diff_.former_mailboxes) {
    if (former.owner != name.user) hand_over_lessons(source, former.owner, name.user);
  }
  if (take_over_records(source.store, diff_, name)) diff_ = compare();
  add_batches();
}

ReadDeliveryIds MailboxSync::delivery_id_reader() {
  return [this](const Folder& folder, std::span<const ListedMessage* const> messages) {
    const HashKey key = hash_key(source_.store);
    std::vector<DeliveryId> ids(messages.size(), DeliveryId::none);
    mailbox_.read(folder, messages, Mailbox::Extent::headers, [&](std::size_t index, std::string_view bytes) {
      source_.check_stop();
      if (!bytes.empty()) ids[index] = delivery_id(delivery_of(parse_headers(bytes), key), id_of(name_));
    });
    return ids;
  };
}

void MailboxSync::add_batches() {
  std::vector<Batch> changes;
  // They come last, so that after a sync that is cut short, the next one can still recognise a move.
  std::vector<Batch> departures;
  for (const FolderDiff& folder : diff_.folders) {
    if (!folder.returns.empty()) batches_.push_back({.folder = &folder, .departures = folder.returns});
    for (const auto part : in_parts<const MessageCopy>(folder.departures, kRowsPerBatch)) {
      departures.push_back({.folder = &folder, .departures = part});
    }
    const auto phase = [&](const Change& change) { return phase_of(change, folder.record.role); };
    for (std::span<const Change> rest = folder.changes; !rest.empty();) {
      const auto end = std::ranges::upper_bound(rest, phase(rest.front()), {}, phase);
      const bool is_opened = rest.front().treatment != Treatment::record_only;
      const std::size_t size = is_opened ? kOpenedMessagesPerBatch : kRowsPerBatch;
      for (const auto part : in_parts<const Change>({rest.begin(), end}, size)) {
        changes.push_back({.folder = &folder, .changes = part});
      }
      rest = {end, rest.end()};
    }
  }
  std::ranges::stable_sort(changes, {}, [](const Batch& batch) {
    return phase_of(batch.changes.front(), batch.folder->record.role);
  });
  batches_.insert(batches_.end(), changes.begin(), changes.end());
  batches_.insert(batches_.end(), departures.begin(), departures.end());
}

bool MailboxSync::step() {
  source_.check_stop();
  if (!batches_.empty()) {
    const Batch& batch = batches_.front();
    if (batch.changes.empty()) {
      record_departures(batch);
    } else if (!record_changes(batch)) {
      return true;  // The next step tries the same batch again.
    }
    batches_.pop_front();
  }
  if (!batches_.empty()) return true;
  for (FolderDiff& folder : diff_.folders) {
    if (folder.sent_stamp && source_.settings->keep_sent > Duration::zero()) read_sent_folder(folder);
  }
  finish();
  return false;
}

void MailboxSync::record_departures(const Batch& batch) {
  if (must_keep_record(*batch.folder)) return;
  // Mail that went with its whole folder is dated back, so that it does not count as half of a move.
  const bool went_with_folder = batch.folder->is_gone || batch.folder->is_replaced;
  std::vector<DeliveryId> removed;
  for (const MessageCopy& copy : batch.departures) {
    if (!went_with_folder && !copy.flags.discarded) removed.push_back(copy.delivery);
  }
  auto transaction = source_.store.write();
  note_removals(transaction, batch.folder->record.role, removed);
  delete_copies(transaction, batch.folder->record.id, ids_of(batch.departures),
                went_with_folder ? time_ - kLongestMove : time_);
  transaction.commit();
}

// Reading mail is slow, so it happens before the write lock is taken. If another node has changed the rows
// that the decisions rest on meanwhile, this commits nothing and returns false.
bool MailboxSync::record_changes(const Batch& batch) {
  const FolderDiff& folder = *batch.folder;
  const BatchContext context{name_, diff_, folder, new_marked_spam_, source_.settings->feedback.kept_for,
                             time_};
  const HashKey key = hash_key(source_.store);
  const std::vector<ChangeWithHeaders> changes = read_headers(batch, key);
  StoredRows rows;
  std::vector<Decision> decisions;
  {
    auto transaction = source_.store.read();
    rows = stored_rows(transaction, context, changes);
    decisions = decide_changes(transaction, context, rows, changes);
  }
  PendingLessons lessons = read_lessons(folder, decisions, key);
  if (decisions.empty()) return true;

  auto transaction = source_.store.write();
  require_not_erased(transaction, name_.user, time_);
  if (stored_rows(transaction, context, changes) != rows) return false;
  save_decisions(transaction, folder.record, decisions);
  save_verdicts_in_mailbox(transaction, other_verdicts_in(changes, source_.settings->keep_history, time_));
  source_.writer.commit(transaction, key, std::move(lessons));
  for (const Decision& decision : decisions) {
    if (decision.outcome.is_new_marked_spam) new_marked_spam_.insert(decision.copy.delivery);
    if (decision.copy.copied_at) awaiting_departures_.insert(folder.record.id);
  }
  return true;
}

// All changes in a batch have the same treatment. Those whose message has gone are left out.
std::vector<ChangeWithHeaders> MailboxSync::read_headers(const Batch& batch, HashKey key) {
  std::vector<ChangeWithHeaders> changes;
  std::vector<const ListedMessage*> messages;
  for (const Change& change : batch.changes) {
    if (change.treatment == Treatment::record_only) {
      changes.push_back({&change});
    } else {
      messages.push_back(&change.message);
    }
  }
  read(*batch.folder, messages, Mailbox::Extent::headers, [&](std::size_t index, std::string_view bytes) {
    changes.push_back({&batch.changes[index]});
    if (!bytes.empty()) changes.back().headers = delivery_of(parse_headers(bytes), key);
  });
  return changes;
}

// Reads the messages that teach. If one has gone or cannot be read, this removes the decisions about it.
PendingLessons MailboxSync::read_lessons(const FolderDiff& folder, std::vector<Decision>& decisions,
                                         HashKey key) {
  std::vector<const Decision*> teaching;
  std::vector<const ListedMessage*> messages;
  for (const Decision& decision : decisions) {
    if (!decision.outcome.lesson && !decision.outcome.teaches_category) continue;
    teaching.push_back(&decision);
    messages.push_back(&decision.change->message);
  }
  std::set<const Decision*> unread(teaching.begin(), teaching.end());
  PendingLessons lessons;
  read(folder, messages, Mailbox::Extent::all, [&](std::size_t index, std::string_view bytes) {
    const RuleOutcome& outcome = teaching[index]->outcome;
    unread.erase(teaching[index]);
    if (bytes.empty()) return;
    if (outcome.lesson) source_.add_lessons(bytes, key, outcome, name_.user, time_, lessons.labels);
    if (outcome.teaches_category) {
      lessons.categories.push_back(
          category_lesson_from(parse_message(bytes), key, folder.category, name_.user, time_));
    }
  });
  std::set<DeliveryId> missing;
  for (const Decision* decision : unread) missing.insert(decision->delivery);
  const std::size_t removed =
      std::erase_if(decisions, [&](const Decision& decision) { return missing.contains(decision.delivery); });
  // A second copy of such a message may still be there, and must then teach in its place.
  if (removed > unread.size()) leave_unfinished(folder);
  return lessons;
}

void MailboxSync::read(const FolderDiff& folder, std::span<const ListedMessage* const> messages,
                       Mailbox::Extent extent, const Mailbox::Receiver& receive) {
  const auto receive_unless_stopping = [&](std::size_t index, std::string_view bytes) {
    source_.check_stop();
    receive(index, bytes);
  };
  if (!messages.empty() && !mailbox_.read(folder.folder, messages, extent, receive_unless_stopping)) {
    leave_unfinished(folder);
  }
}

// We keep no record of the messages in Sent, since reading one twice changes nothing.
void MailboxSync::read_sent_folder(FolderDiff& folder) {
  const std::string& stamp = *folder.sent_stamp;
  std::optional<Listing> listing = mailbox_.changes(folder.folder, stamp);
  folder.record.stamp = std::string(kSentStampPrefix) + (listing ? listing->stamp.value_or(stamp) : stamp);
  if (!listing) return;
  folder.needs_saving |= listing->stamp.has_value();

  const Time since = listing->whole && !stamp.empty() ? folder.last_sync - kLatestSentCopy
                                                      : time_ - source_.settings->keep_sent;
  std::vector<const ListedMessage*> messages;
  for (ListedMessage& message : listing->messages) {
    message.arrival = std::min(mailbox_.arrival(folder.folder, message), time_);
    if (*message.arrival >= since && !message.flags.discarded) messages.push_back(&message);
  }
  std::ranges::sort(messages, std::greater(), &ListedMessage::arrival);
  messages.resize(std::min(messages.size(), kMostSentRead));
  std::vector<SentMail> sent;
  read(folder, messages, Mailbox::Extent::headers, [&](std::size_t index, std::string_view bytes) {
    if (source_.settings->reports.label_in_headers(parse_headers(bytes))) return;
    if (auto mail =
            mail_in_sent_folder(bytes, name_.user, source_.settings->identities, *messages[index]->arrival))
      sent.push_back(std::move(*mail));
  });
  if (sent.empty()) return;
  folder.needs_saving = true;
  auto transaction = source_.store.write();
  remember_sent_mail(transaction, sent, *source_.settings, time_);
  transaction.commit();
}

void MailboxSync::leave_unfinished(const FolderDiff& folder) {
  unfinished_.insert(folder.record.id);
  has_unfinished_new_folder_ |= folder.is_new;
}

// An unfinished new folder may be this one renamed, and the next sync needs the old record to tell.
bool MailboxSync::must_keep_record(const FolderDiff& folder) const {
  return (folder.is_gone || folder.is_replaced) && has_unfinished_new_folder_;
}

// Saves the folders' own records. Until then, another sync would list the same changes again.
void MailboxSync::finish() {
  const auto is_to_be_saved = [this](const FolderDiff& folder) {
    return (folder.needs_saving || awaiting_departures_.contains(folder.record.id)) &&
           !unfinished_.contains(folder.record.id) && !must_keep_record(folder);
  };
  const bool writes = std::ranges::any_of(diff_.folders, is_to_be_saved);
  auto transaction = writes ? source_.store.write() : source_.store.read();
  if (writes) require_not_erased(transaction, name_.user, time_);
  for (const FolderDiff& folder : diff_.folders) {
    if (!is_to_be_saved(folder)) continue;
    FolderRecord record = folder.record;
    record.importing &= !folder.was_listed_whole;
    if (awaiting_departures_.contains(record.id)) record.stamp = kListAgain;
    if (folder.is_gone) {
      delete_folder(transaction, record.id);
    } else {
      save_folder(transaction, record, folder.was_listed_whole);
    }
  }
  if (writes) note_owner(transaction, name_.user, time_);
  for (const FolderRecord& folder : folders_of_mailbox(transaction, id_of(name_))) {
    if (const auto due = due_time(folder, source_.settings->feedback.kept_for))
      next_due_ = std::min(*due, next_due_.value_or(*due));
  }
  transaction.commit();
}

}  // namespace thresher
