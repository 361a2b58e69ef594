#include "core/sent/sent_record.hpp"

#include <algorithm>

#include "core/features/collector.hpp"
#include "core/origin/domain.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostCorrespondents = 2000;
constexpr std::size_t kMostMessageEntries = 1000;
constexpr std::size_t kMostEntriesOfMessage = 4;
constexpr std::size_t kMostNamesOfWriter = 24;
// So a hijacked account takes days to push out the people whom its user really writes to.
constexpr std::ptrdiff_t kMostCorrespondentsInDay = 200;
constexpr std::ptrdiff_t kMostMessageEntriesInDay = 400;

template <class Kind>
void keep_newest(std::vector<Kind>& entries, std::size_t most) {
  if (entries.size() <= most) return;
  std::ranges::stable_sort(entries, std::greater(), &Kind::seconds);
  entries.resize(most);
  std::ranges::stable_sort(entries, {}, &Kind::hash);
}

template <class Kind>
void insert_entry(std::vector<Kind>& entries, const Kind& entry, std::ptrdiff_t most_in_day,
                  std::size_t most) {
  const auto is_near = [&](const Kind& other) {
    return std::chrono::abs(other.time() - entry.time()) < std::chrono::days(1);
  };
  if (std::ranges::count_if(entries, is_near) >= most_in_day) return;
  entries.insert(std::ranges::upper_bound(entries, entry.hash, {}, &Kind::hash), entry);
  if (entries.size() > most) entries.erase(std::ranges::min_element(entries, {}, &Kind::seconds));
}

void add_correspondent(std::vector<SentEntry>& entries, SentEntry entry) {
  const auto known = std::ranges::equal_range(entries, entry.hash, {}, &SentEntry::hash);
  if (known.empty()) return insert_entry(entries, entry, kMostCorrespondentsInDay, kMostCorrespondents);
  known.front().seconds = std::max(known.front().seconds, entry.seconds);
}

}  // namespace

void SentRecord::add(const SentMail& mail, HashKey key) {
  const auto seconds = static_cast<std::uint32_t>(mail.time.time_since_epoch().count());
  const FeatureId id = feature_id(mail.id, key);
  for (const std::string& written : mail.recipients) {
    const std::string address = in_punycode(written);
    const FeatureId recipient = feature_id(address, key);
    if (mail.recipients.size() <= kMostPersonalRecipients) {
      add_correspondent(correspondents, {recipient, seconds});
      add_correspondent(correspondents, {feature_id(owner_named(address), key), seconds});  // Without a +tag.
    }
    const auto known = std::ranges::equal_range(messages, id, {}, &MessageEntry::hash);
    if (mail.id.empty() || known.size() >= kMostEntriesOfMessage ||
        std::ranges::count(known, recipient, &MessageEntry::recipient) > 0) {
      continue;
    }
    insert_entry(messages, {{id, seconds}, recipient}, kMostMessageEntriesInDay, kMostMessageEntries);
  }
}

void SentRecord::add_name(const std::string& name, Time time) {
  if (name.empty()) return;
  names[name] = std::max(names[name], time);
  if (names.size() > kMostNamesOfWriter)
    names.erase(std::ranges::min_element(names, {}, [](const auto& entry) { return entry.second; }));
}

void SentRecord::expire(Duration keep, Time time) {
  const Duration keep_ids = std::min<Duration>(keep, kKeepMessageIds);
  std::erase_if(correspondents, [&](const SentEntry& entry) { return entry.time() + keep <= time; });
  std::erase_if(messages, [&](const SentEntry& entry) { return entry.time() + keep_ids <= time; });
  std::erase_if(names, [&](const auto& entry) { return entry.second + keep <= time; });
}

void SentRecord::forget_since(Time time) {
  const auto is_since = [&](const SentEntry& entry) { return entry.time() >= time; };
  std::erase_if(correspondents, is_since);
  std::erase_if(messages, is_since);
  // What is left still needs the names.
  if (correspondents.empty() && messages.empty()) names.clear();
}

void SentRecord::forget_recipients(const std::map<FeatureId, Time>& until) {
  const auto is_covered = [&](FeatureId recipient, Time time) {
    const auto found = until.find(recipient);
    return found != until.end() && time <= found->second;
  };
  std::erase_if(correspondents, [&](const SentEntry& entry) { return is_covered(entry.hash, entry.time()); });
  std::erase_if(messages,
                [&](const MessageEntry& entry) { return is_covered(entry.recipient, entry.time()); });
}

void SentRecord::shrink_to(std::size_t bytes) {
  const std::size_t for_messages = bytes - std::min(correspondents.size() * sizeof(SentEntry), bytes / 2);
  keep_newest(messages, for_messages / sizeof(MessageEntry));
  keep_newest(correspondents, (bytes - messages.size() * sizeof(MessageEntry)) / sizeof(SentEntry));
}

std::string domain_name_of(std::string_view address) {
  const std::string_view host = domain_of_address(address);
  return host.empty() ? "" : "@" + organisational_domain(host);
}

}  // namespace thresher
