#include "service/history/campaigns.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/similarity/sketch.hpp"
#include "storage/tables/undo.hpp"

namespace thresher {
namespace {

constexpr std::size_t kSendersNamed = 5;

// Fills in only the members and verdicts.
std::vector<Campaign> cluster_history(Transaction& transaction, std::optional<ScanId> newest = {}) {
  std::vector<std::pair<ScanId, Verdict>> scans;
  std::vector<Sketch> sketches;
  for_each_sketch(transaction, kMostClusteredScans, [&](ScanId id, Verdict verdict, const Sketch& sketch) {
    if (newest && id > *newest) return;
    scans.emplace_back(id, verdict);
    sketches.push_back(sketch);
  });
  std::ranges::reverse(scans);
  std::ranges::reverse(sketches);

  const auto leaders = cluster(sketches);
  std::vector<std::size_t> sizes(leaders.size());
  for (const std::size_t leader : leaders) ++sizes[leader];
  std::map<std::size_t, Campaign> by_leader;
  for (std::size_t i = 0; i < scans.size(); ++i) {
    if (sizes[leaders[i]] < 2) continue;
    Campaign& campaign = by_leader[leaders[i]];
    campaign.members.push_back(scans[i].first);
    ++campaign.by_verdict.at(static_cast<std::size_t>(scans[i].second));
  }
  std::vector<Campaign> campaigns;
  campaigns.reserve(by_leader.size());
  for (auto& [leader, campaign] : by_leader) campaigns.push_back(std::move(campaign));
  return campaigns;
}

AdminsLessons read_admins_lessons(Transaction& transaction, const Campaign& campaign) {
  const Opinions opinions = opinions_on(transaction, digests_of(transaction, campaign.members));
  std::set<std::optional<Label>> labels;
  for (const auto& [digest, of_message] : opinions) labels.insert(admins_label(of_message));
  return {labels.size() == 1 ? *labels.begin() : std::nullopt, latest_labelling(transaction, opinions).label};
}

Campaign describe_campaign(Transaction& transaction, std::vector<ScanId> members) {
  Campaign campaign{.members = std::move(members)};
  std::map<std::string, std::size_t> senders;
  for (const auto part : in_parts<const ScanId>(campaign.members, kLessonsPerTransaction)) {
    for (const ScanRecord& scan : scans_without_features(transaction, part)) {
      if (senders.empty()) campaign.subject = scan.subject;
      ++senders[scan.sender];
      ++campaign.by_verdict.at(static_cast<std::size_t>(scan.verdict));
      if (scan.label) ++campaign.by_label.at(static_cast<std::size_t>(*scan.label));
    }
  }
  campaign.of_admin = read_admins_lessons(transaction, campaign);
  campaign.distinct_senders = senders.size();
  for (const auto& [sender, messages] : senders) campaign.senders.push_back({sender, messages});
  std::ranges::stable_sort(campaign.senders, std::greater(), &SenderCount::messages);
  campaign.senders.resize(std::min(senders.size(), kSendersNamed));
  return campaign;
}

}  // namespace

bool Campaign::has_mixed_verdicts() const {
  return std::ranges::find(by_verdict, members.size()) == by_verdict.end();
}

bool Campaign::partly_got_through() const {
  const std::size_t caught = by_verdict.at(static_cast<std::size_t>(Verdict::spam));
  return caught > 0 && caught < members.size();
}

std::optional<Label> Campaign::label() const {
  for (const Label each : {Label::ham, Label::spam}) {
    if (by_label.at(static_cast<std::size_t>(each)) == members.size()) return each;
  }
  return std::nullopt;
}

std::string to_string(const CampaignPlace& place) {
  return to_string(place.newest_scan) + "-" + to_string(place.last_listed);
}

std::optional<CampaignPlace> parse_campaign_place(std::string_view text) {
  const std::size_t dash = text.find('-');
  const auto newest_scan = parse_scan_id(text.substr(0, dash));
  const auto last_listed = parse_scan_id(text.substr(dash + 1));
  if (dash == std::string_view::npos || !newest_scan || !last_listed) return std::nullopt;
  return CampaignPlace{*newest_scan, *last_listed};
}

CampaignPage list_campaigns(Store& store, const CampaignQuery& query) {
  auto transaction = store.read();
  auto campaigns =
      cluster_history(transaction, query.before ? std::optional(query.before->newest_scan) : std::nullopt);
  const auto newest_in = [](const Campaign& campaign) { return campaign.members.back(); };
  std::ranges::sort(campaigns, std::greater(), [&](const Campaign& campaign) {
    return std::tuple(campaign.partly_got_through(), campaign.members.size(), newest_in(campaign));
  });
  CampaignPlace place = query.before.value_or(CampaignPlace());
  CampaignPage page;
  bool has_begun = !query.before;
  bool has_more = false;
  for (Campaign& campaign : campaigns) {
    const ScanId newest = newest_in(campaign);
    place.newest_scan = std::max(place.newest_scan, newest);
    const bool matches = campaign.members.size() >= query.fewest_messages && time_of(newest) >= query.since &&
                         (!query.mixed_only || campaign.has_mixed_verdicts());
    if (matches) ++page.total;
    if (!has_begun) {
      has_begun = newest == place.last_listed;
    } else if (matches && page.campaigns.size() < query.limit) {
      page.campaigns.push_back(describe_campaign(transaction, std::move(campaign.members)));
      place.last_listed = newest;
    } else {
      has_more |= matches;
    }
  }
  if (!has_begun) throw Error(Fault::no_input, "the campaigns have changed; load them again from the start");
  if (has_more) page.next = place;
  return page;
}

Campaign campaign_of(Store& store, ScanId member) {
  auto transaction = store.read();
  if (scans_numbered(transaction, {&member, 1}).empty()) {
    throw Error(Fault::no_input, "history has no campaign or message with the id " + to_string(member));
  }
  for (Campaign& campaign : cluster_history(transaction)) {
    if (std::ranges::binary_search(campaign.members, member)) {
      return describe_campaign(transaction, std::move(campaign.members));
    }
  }
  return describe_campaign(transaction, {member});
}

std::vector<ScanRecord> messages_of(Store& store, const Campaign& campaign) {
  auto transaction = store.read();
  auto scans = scans_without_features(transaction, campaign.members);
  add_opinions(transaction, scans);
  return scans;
}

LessonCounts label_campaign(Store& store, const Campaign& campaign, Label label, const std::string& user,
                            Time time) {
  LessonCounts counts;
  std::int64_t step = 0;
  for (const auto part : in_parts<const ScanId>(campaign.members, kLessonsPerTransaction)) {
    auto transaction = store.write();
    if (step == 0) step = next_undo_step(transaction);
    counts += learn_scans(transaction, scans_numbered(transaction, part), label, user, time, step);
    transaction.commit();
  }
  return counts;
}

Campaign described_anew(Store& store, const Campaign& campaign) {
  auto transaction = store.read();
  return describe_campaign(transaction, campaign.members);
}

Json json_of(const Campaign& campaign) {
  Json json;
  json["id"] = to_string(campaign.members.front());
  json["size"] = campaign.members.size();
  json["first"] = iso_time(time_of(campaign.members.front()));
  json["last"] = iso_time(time_of(campaign.members.back()));
  json["subject"] = campaign.subject;
  json["distinct_senders"] = campaign.distinct_senders;
  for (const auto& [sender, messages] : campaign.senders) {
    json["senders"].push_back({{"sender", sender}, {"messages", messages}});
  }
  for (const Verdict verdict : {Verdict::spam, Verdict::unsure, Verdict::ham}) {
    json["verdicts"][name_of(verdict)] = campaign.by_verdict.at(static_cast<std::size_t>(verdict));
  }
  json["mixed"] = campaign.has_mixed_verdicts();
  json["partly_got_through"] = campaign.partly_got_through();
  json["label"] = label_or_null(campaign.label());
  json["admin_label"] = label_or_null(campaign.of_admin.label);
  json["undoable"] = label_or_null(campaign.of_admin.undoable);
  for (const Label label : {Label::spam, Label::ham}) {
    json["labels"][name_of(label)] = campaign.by_label.at(static_cast<std::size_t>(label));
  }
  return json;
}

}  // namespace thresher
