#include <fmt/core.h>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "platform/clock.hpp"
#include "service/history/campaigns.hpp"
#include "service/history/pull.hpp"
#include "service/learning/retrain.hpp"

namespace thresher {
namespace {

ScanId campaign_id(const std::string& text) {
  const auto id = parse_scan_id(text);
  if (!id) throw Error(Fault::usage, "\"" + text + "\" is not an id; `thresher campaigns` lists them");
  return *id;
}

void print_campaign(const Campaign& campaign) {
  const auto& [ham, unsure, spam] = campaign.by_verdict;
  const auto& [called_ham, called_spam] = campaign.by_label;
  std::string remark = campaign.has_mixed_verdicts() ? "  MIXED VERDICTS" : "";
  if (const auto label = campaign.label()) remark = fmt::format("  taught as {}", name_of(*label));
  print_line("{}  {}: {} spam, {} unsure, {} ham{}", to_string(campaign.members.front()),
             counted(campaign.members.size(), "message"), spam, unsure, ham, remark);
  print_line("  Subject  " + campaign.subject);
  std::string senders;
  for (const auto& [sender, messages] : campaign.senders) {
    senders += fmt::format("{}{} ({})", senders.empty() ? "" : ", ", sender, messages);
  }
  const std::size_t others = campaign.distinct_senders - campaign.senders.size();
  print_line("  From     " + senders + (others > 0 ? " and " + counted(others, "other") : ""));
  print_line("  Seen     {} to {}", format_moment(time_of(campaign.members.front())),
             format_moment(time_of(campaign.members.back())));
  if (called_spam + called_ham > 0) print_line("  Learnt   {} as spam, {} as ham", called_spam, called_ham);
}

void show_campaign(Store& store, ScanId id, bool as_json) {
  const Campaign campaign = campaign_of(store, id);
  const auto scans = messages_of(store, campaign);
  if (as_json) {
    Json json = json_of(campaign);
    for (const ScanRecord& scan : scans) json["messages"].push_back(json_of(scan));
    return print_json(json);
  }
  print_campaign(campaign);
  for (const ScanRecord& scan : scans) {
    print_line("  {}  {:6} {}  {}", to_string(scan.id), name_of(scan.verdict), scan.sender, scan.subject);
  }
}

void show_campaigns(const Invocation& invocation, Store& store, const Settings& settings) {
  CampaignQuery query{.mixed_only = invocation.has("--mixed")};
  query.fewest_messages = invocation.count("--min-size", query.fewest_messages);
  query.limit = invocation.count("--limit", query.limit);
  if (const auto since = invocation.value("--since")) query.since = parse_moment(*since, now());
  const auto [campaigns, total, next] = list_campaigns(store, query);
  for (const Campaign& campaign : campaigns) {
    invocation.has("--json") ? print_json(json_of(campaign)) : print_campaign(campaign);
  }
  if (next)
    print_problem(
        fmt::format("these are {0} of {1} campaigns; --limit {1} lists all", campaigns.size(), total));
  if (total == 0) {
    print_problem(settings.keep_history == Duration::zero() ? "history.keep is off" : "no campaign matches");
  }
}

void print_pull(const Invocation& invocation, Store& store, ScanId id, const Settings& settings) {
  const std::vector<std::string>& names = settings.feedback.folders.junk;
  const std::string junk = invocation.value("--junk").value_or(names.empty() ? "Junk" : names.front());
  const Pull pull = prepare_pull(store, id, junk);
  print_text(pull.script);
  print_problem(fmt::format(R"(these commands pull the unread copies of {} into "{}")",
                            counted(pull.messages, "message"), junk));
  if (pull.left_out > 0)
    print_problem("they leave out " + counted(pull.left_out, "message") +
                  " that a filter marked, held or refused");
}

void run_campaigns(const Invocation& invocation) {
  const auto id = invocation.value("ID");
  const bool as_spam = invocation.has("--spam");
  const bool labels = as_spam || invocation.has("--ham");
  if (labels && (!id || as_spam == invocation.has("--ham"))) {
    throw Error(Fault::usage, "to label a campaign, give its id and one of --spam and --ham");
  }
  const bool pulls = invocation.has("--pull");
  if (pulls && (!id || labels || invocation.has("--json") || invocation.has("--user")))
    throw Error(Fault::usage, "--pull takes a campaign's id, and none of --spam, --ham, --user and --json");
  const bool undoes = invocation.has("--undo");
  if (undoes && (!id || labels || pulls))
    throw Error(Fault::usage, "--undo takes a campaign's id, and none of --spam, --ham and --pull");
  if (invocation.has("--junk") && !pulls) throw Error(Fault::usage, "--junk goes with --pull");
  const Settings settings = invocation.settings();
  Store store(settings.database, Access::existing);
  if (labels) {
    const LessonCounts counts =
        label_campaign(store, campaign_of(store, campaign_id(*id)), as_spam ? Label::spam : Label::ham,
                       user_given(invocation, settings), now());
    invocation.has("--json") ? print_json(json_of(counts)) : print_lesson_counts(counts);
  } else if (undoes) {
    const UndoCounts counts = undo_labelling(store, campaign_of(store, campaign_id(*id)).members,
                                             {user_given(invocation, settings)});
    rebuild_if_due(store, Progress("Retraining").reporter());
    invocation.has("--json") ? print_json(json_of(counts)) : print_undo_counts(counts);
  } else if (pulls) {
    print_pull(invocation, store, campaign_id(*id), settings);
  } else if (id) {
    show_campaign(store, campaign_id(*id), invocation.has("--json"));
  } else {
    show_campaigns(invocation, store, settings);
  }
}

}  // namespace

Command campaigns_command() {
  using enum Option::Takes;
  return {
      .name = "campaigns",
      .summary = "List groups of near-copies in recent mail, or label or pull one",
      .details =
          "Groups the messages in history by their text, without labels, and lists the groups "
          "with their senders and verdicts: first those that partly got through, and then the largest. Mixed "
          "verdicts usually mean that the filter got some wrong.",
      .options =
          {{"--mixed", "", nothing, "Only campaigns with mixed verdicts"},
           {"--since", "TIME", one, "Only those seen since a date, a time, or 3d (ago)"},
           {"--min-size", "N", one, "Only those with this many messages; 2 by default"},
           {"--limit", "N", one, "At most this many; 20 by default"},
           {"--spam", "", nothing, "Learn the whole campaign as spam"},
           {"--ham", "", nothing, "Learn the whole campaign as good mail"},
           {"--undo", "", nothing, "Take back what the latest --spam or --ham changed"},
           {"--user", "USER", one, "Learn as this user"},
           {"--pull", "", nothing,
            "Print the doveadm commands that move its unread copies into Junk; the moves teach nothing"},
           {"--junk", "FOLDER", one,
            "With --pull: Dovecot's name for Junk; by default the first of feedback.junk_folders, or Junk"},
           kJsonOption,
           {"ID", "", one, "A campaign's id, or that of any message in it. Alone, lists its messages"}},
      .examples = {{"campaigns --mixed --since 1d", "Find today's campaigns that partly got through."},
                   {"campaigns --spam 32bc5a1f0e4d8000", "Learn one as spam."},
                   {"campaigns --pull 32bc5a1f0e4d8000 > pull.sh",
                    "Write a script that takes it out of the inboxes."}},
      .run = run_campaigns};
}

}  // namespace thresher
