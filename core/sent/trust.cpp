#include "core/sent/trust.hpp"

#include <algorithm>

#include "core/features/collector.hpp"
#include "core/origin/domain.hpp"

namespace thresher {
namespace {

// A message has one verdict, so one recipient's trust covers the others, but not a whole site.
constexpr std::size_t kMostRecipientsForEachTrusting = 10;

// Hashes what one message claims, and compares that with the records of its recipients.
class TrustCheck {
 public:
  TrustCheck(const IncomingMail& mail, const Correspondence& correspondence, const ModelSource& model)
      : mail_(mail), model_(model) {
    const std::string address = sender_address(mail.message);
    const std::string domain = domain_name_of(address);
    sender_ = feature_id(in_punycode(address), correspondence.key);
    for (const std::string& id : mail.citations.ids) cited_.push_back(feature_id(id, correspondence.key));
    const auto is_in_domain = [&](const std::string& name) { return domain_name_of(name) == domain; };
    // Spammers like to forge the recipient's own domain. Given two senders, a checker may have read the
    // other.
    is_sender_credible_ = !mail.is_forged && !domain.empty() &&
                          !correspondence.own_domains.contains(domain) &&
                          std::ranges::none_of(mail.users, is_in_domain) &&
                          std::ranges::none_of(mail.addressed_to, is_in_domain) &&
                          std::ranges::count(mail.message.headers, "from", &Header::name) == 1 &&
                          std::ranges::all_of(addresses_in(mail.message.header("from")), is_in_domain);
  }

  std::string_view reason(const SentRecord& record, const std::string& user) const {
    for (const FeatureId id : cited_) {
      if (!answers(id, record, user)) continue;
      return mail_.citations.is_bounce ? "a bounce of the recipient's own mail"
                                       : "a reply to the recipient's own mail";
    }
    const auto written = std::ranges::equal_range(record.correspondents, sender_, {}, &SentEntry::hash);
    const bool is_correspondent = is_sender_credible_ && !written.empty() &&
                                  last_junked(sender_, record, user) < written.front().time();
    return is_correspondent ? "the recipient has written to this sender" : "";
  }

 private:
  bool answers(FeatureId id, const SentRecord& record, const std::string& user) const {
    bool is_young = false;
    for (const MessageEntry& entry : std::ranges::equal_range(record.messages, id, {}, &MessageEntry::hash)) {
      // The recipient counts too, or a spammer who was once answered could cite that from ever new addresses.
      for (const FeatureId sender : {sender_, mail_.junked_as, entry.recipient}) {
        if (last_junked(sender, record, user) >= entry.time()) return false;
      }
      is_young |= mail_.time < entry.time() + kKeepMessageIds;
    }
    return is_young;
  }

  Time last_junked(FeatureId sender, const SentRecord& record, const std::string& user) const {
    Time last = model_.junked_sender(sender).last_junked_by_admin;
    for (const std::string* name : {&user, &record.writer}) {
      const auto lessons = model_.user_record(*name);
      if (!lessons) continue;
      if (const auto found = lessons->senders.find(sender); found != lessons->senders.end())
        last = std::max(last, found->second.last_junked);
    }
    return last;
  }

  const IncomingMail& mail_;
  const ModelSource& model_;
  FeatureId sender_ = 0;
  std::vector<FeatureId> cited_;
  bool is_sender_credible_ = false;
};

}  // namespace

void Correspondence::add(const std::shared_ptr<const SentRecord>& record) {
  by_name.emplace(record->writer, record);
  for (const auto& [name, time] : record->names) {
    if (name.starts_with('@')) {
      own_domains.insert(name);
    } else if (name != record->writer) {
      by_name.emplace(name, record);
    }
  }
}

std::string_view reason_to_trust(const IncomingMail& mail, const Correspondence& correspondence,
                                 const ModelSource& model) {
  if (correspondence.by_name.empty()) return {};
  const TrustCheck check(mail, correspondence, model);
  std::size_t trusting = 0;
  for (const std::string& user : mail.users) {
    for (auto [at, end] = correspondence.by_name.equal_range(user); at != end; ++at) {
      const std::string_view reason = check.reason(*at->second, user);
      if (reason.empty()) continue;
      if (++trusting * kMostRecipientsForEachTrusting >= mail.users.size()) return reason;
      break;
    }
  }
  return {};
}

}  // namespace thresher
