#include "daemon/http/api.hpp"

#include "config/quantity.hpp"
#include "core/policy/address_pattern.hpp"
#include "platform/clock.hpp"
#include "service/health/next_steps.hpp"
#include "service/health/status.hpp"
#include "service/history/campaigns.hpp"
#include "service/history/search.hpp"
#include "service/history/trial.hpp"
#include "service/learning/train.hpp"
#include "service/learning/undo.hpp"
#include "service/lists/edit.hpp"
#include "service/users.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kMostListed = 1000;
constexpr std::size_t kReasonsInAnswer = 10;

// Nothing if the parameter is absent. What `parse` throws is the client's mistake.
template <class Parse>
auto parsed(const Request& request, const std::string& name, Parse parse)
    -> std::optional<decltype(parse(name))> {
  const auto text = request.parameter(name);
  if (!text) return std::nullopt;
  try {
    return parse(*text);
  } catch (const Error& error) {
    throw Error(Fault::usage, name + ": " + error.what());
  }
}

template <class T>
T or_expected(std::optional<T> value, const std::string& form) {
  if (!value) throw Error(Fault::usage, "expected " + form);
  return *value;
}

std::optional<ScanId> scan_id_in(const Request& request, const std::string& name) {
  return parsed(request, name,
                [](const auto& text) { return or_expected(parse_scan_id(text), "a message's id"); });
}

std::optional<Time> since_in(const Request& request) {
  return parsed(request, "since", [](const auto& text) { return parse_moment(text, now()); });
}

std::size_t count_in(const Request& request, const std::string& name, std::size_t otherwise) {
  return parsed(request, name, [](const auto& text) { return parse_count(text, 1, kMostListed); })
      .value_or(otherwise);
}

Label label_in(const Request& request) {
  const auto named = verdict_named(request.parameter("label").value_or(""));
  if (!named || named == Verdict::unsure) throw Error(Fault::usage, "label: expected spam or ham");
  return named == Verdict::spam ? Label::spam : Label::ham;
}

Forwards forwards_in(const Request& request) {
  const std::string given = request.parameter("forwarded").value_or("false");
  if (given != "true" && given != "false") throw Error(Fault::usage, "forwarded: expected true or false");
  return given == "true" ? Forwards::unwrapped : Forwards::guessed;
}

// Unlike other parameters, an empty one counts as given, so that it is refused and not taken for the admin.
std::optional<std::string> user_parameter(const Request& request) {
  const auto given = request.parameters.find("user");
  return given == request.parameters.end() ? std::nullopt : std::optional(given->second);
}

// Empty for the admin.
std::string user_in(const Request& request, const Filter& filter) {
  const auto given = user_parameter(request);
  return given ? resolve_user(filter.settings()->identities, *filter.owners(), *given, "user") : "";
}

std::string_view posted_message(const Request& request) {
  if (!looks_like_mail(request.body)) throw Error(Fault::bad_data, "the body must be a message, as it is");
  return request.body;
}

// Any failure to open the database becomes a 503, since it is never the client's mistake.
Store open_store(const Settings& settings) {
  Store store(settings.database, Access::existing);
  try {
    store.connect();
  } catch (const Error& error) {
    throw Error(Fault::unavailable, error.what());
  }
  return store;
}

// The refresh makes the change count for the very next message.
Json answer_after_change(const DaemonContext& context, const auto& counts) {
  context.filter.model().refresh();
  return json_of(counts);
}

std::size_t user_limit_in(const Request& request) {
  if (request.parameters.contains("user") && request.parameters.contains("users"))
    throw Error(Fault::usage, "send either user or users");
  return request.parameter("users") == "all" ? kAllUsers : count_in(request, "users", kUsersInStatus);
}

Json get_status(const DaemonContext& context, const Request& request) {
  const UserQuery users{.user = user_parameter(request), .limit = user_limit_in(request)};
  const auto settings = context.filter.settings();
  Json daemon = context.live_status();
  Json status = Json::object();
  const std::string program = program_for(*settings);
  Store store(settings->database, Access::existing);
  std::optional<Error> failure;
  try {
    status = full_status(store, *settings, program, users, now());
  } catch (const Error& error) {
    if (is_unknown_user(error, store)) throw;
    failure = error;
    daemon["database_problem"] = error.what();
  }
  status["database_fix"] = fix_for_database(database_failure(failure, daemon), *settings, program);
  status["keeps_history"] = settings->keep_history > Duration::zero();
  status["daemon"] = std::move(daemon);
  return status;
}

Json get_statistics(const DaemonContext& context, const Request& request) {
  const Time since = since_in(request).value_or(now() - kRatesPeriod);
  const auto settings = context.filter.settings();
  Store store = open_store(*settings);
  return statistics_since(store, since, now(), settings->policy.thresholds);
}

Json get_history(const DaemonContext& context, const Request& request) {
  HistoryQuery query{.text = request.parameter("text").value_or(""),
                     .verdict = parsed(request, "verdict",
                                       [](const auto& text) {
                                         return or_expected(verdict_named(text), "spam, unsure or ham");
                                       }),
                     .before = scan_id_in(request, "before"),
                     .since = since_in(request).value_or(Time())};
  query.limit = count_in(request, "limit", query.limit);
  Store store = open_store(*context.filter.settings());
  const auto [records, hidden] = list_history(store, query);
  Json messages = Json::array();
  for (const ScanRecord& record : records) messages.push_back(json_of(record));
  return {{"messages", std::move(messages)},
          {"hidden", hidden},
          {"next", records.size() == query.limit ? Json(to_string(records.back().id)) : Json()}};
}

Json get_trial(const DaemonContext& context, const Request& request) {
  TrialQuery query{.since = since_in(request).value_or(Time())};
  query.limit = count_in(request, "limit", query.limit);
  const auto settings = context.filter.settings();
  Store store = open_store(*settings);
  return compare_filters(store, *settings, query);
}

Json post_classify(const DaemonContext& context, const Request& request) {
  const auto settings = context.filter.settings();
  const auto model = context.filter.model().require();
  std::vector<Addressee> addressees;
  if (const auto given = user_parameter(request))
    addressees.push_back({*given, user_in(request, context.filter)});
  const TokenizedMessage mail = read_message(posted_message(request), model->key, *settings);
  const ListsInMemory lists = context.filter.lists();
  Json answer =
      json_of(judge_message(mail, InMemory(*model), *settings, audience_of(addressees, *settings),
                            {true, kReasonsInAnswer}, *context.filter.model().correspondence(), &lists));
  answer.update(json_of_traits(
      mail.message, context.filter.model().choose_category(mail.message, settings->category_thresholds)));
  return answer;
}

Json post_learn(const DaemonContext& context, const Request& request) {
  const auto settings = context.filter.settings();
  const Label label = label_in(request);
  const std::string user = user_in(request, context.filter);
  const auto id = request.parameter("id");
  if (id.has_value() != request.body.empty()) throw Error(Fault::usage, "send either an id or a message");
  Store store = open_store(*settings);
  const LessonCounts counts =
      id ? learn_by_id(store, {&*id, 1}, label, user, now())
         : learn_message(store, posted_message(request), *settings,
                         {.user = user, .label = label, .time = now()}, forwards_in(request));
  Json answer = answer_after_change(context, counts);
  if (id) answer.update(json_of_labels(scan_with_id(store, *id)));
  return answer;
}

UndoChoice undo_choice_in(const Request& request, const Filter& filter) {
  return {user_in(request, filter), label_in(request)};
}

Json post_undo(const DaemonContext& context, const Request& request) {
  const UndoChoice choice = undo_choice_in(request, context.filter);
  const std::string id = or_expected(request.parameter("id"), "an id");
  Store store = open_store(*context.filter.settings());
  Json answer = answer_after_change(context, undo_by_id(store, {&id, 1}, choice));
  answer.update(json_of_labels(scan_with_id(store, id)));
  return answer;
}

Json get_campaigns(const DaemonContext& context, const Request& request) {
  CampaignQuery query{.since = since_in(request).value_or(Time()),
                      .before = parsed(request, "before", [](const auto& text) {
                        return or_expected(parse_campaign_place(text), "an earlier answer's next");
                      })};
  query.limit = count_in(request, "limit", query.limit);
  Store store = open_store(*context.filter.settings());
  const CampaignPage page = list_campaigns(store, query);
  Json campaigns = Json::array();
  for (const Campaign& campaign : page.campaigns) campaigns.push_back(json_of(campaign));
  return {{"campaigns", std::move(campaigns)},
          {"total", page.total},
          {"next", page.next ? Json(to_string(*page.next)) : Json()}};
}

// `change` takes the store and the campaign, and returns its counts.
Json change_campaign(const DaemonContext& context, const Request& request, const auto& change) {
  const ScanId id = or_expected(scan_id_in(request, "id"), "an id");
  Store store = open_store(*context.filter.settings());
  const Campaign campaign = campaign_of(store, id);
  Json answer = answer_after_change(context, change(store, campaign));
  answer.update(json_of(described_anew(store, campaign)));
  return answer;
}

Json post_campaign_learn(const DaemonContext& context, const Request& request) {
  const Label label = label_in(request);
  const std::string user = user_in(request, context.filter);
  return change_campaign(context, request, [&](Store& store, const Campaign& campaign) {
    return label_campaign(store, campaign, label, user, now());
  });
}

Json post_campaign_undo(const DaemonContext& context, const Request& request) {
  const UndoChoice choice = undo_choice_in(request, context.filter);
  return change_campaign(context, request, [&](Store& store, const Campaign& campaign) {
    return undo_labelling(store, campaign.members, choice);
  });
}

// As it was sent, and empty for the site.
std::string list_user_in(const Request& request, const Filter& filter) {
  return user_in(request, filter).empty() ? "" : user_parameter(request).value_or("");
}

std::string listed_sender_in(const Request& request) {
  return or_expected(parsed(request, "sender", parse_listed_sender), "a sender");
}

Json get_lists(const DaemonContext& context, const Request& request) {
  constexpr std::int64_t kLargestOffset = 1'000'000'000;
  ListQuery query{.sender = parsed(request, "sender", parse_address_pattern),
                  .text = request.parameter("text").value_or("")};
  if (user_parameter(request)) query.user = list_user_in(request, context.filter);
  const std::size_t limit = count_in(request, "limit", kMostListed);
  const std::size_t offset = parsed(request, "offset", [](const auto& text) {
                               return parse_count(text, 0, kLargestOffset);
                             }).value_or(0);
  const auto settings = context.filter.settings();
  Store store = open_store(*settings);
  const std::vector<ListEntry> all = show_lists(store, *settings, query);
  Json entries = Json::array();
  for (std::size_t i = offset; i < std::min(all.size(), offset + limit); ++i)
    entries.push_back(json_of(all[i]));
  return {{"entries", std::move(entries)}, {"total", all.size()}};
}

Json post_lists_add(const DaemonContext& context, const Request& request) {
  const auto id = request.parameter("id");
  if (id && request.parameter("sender")) throw Error(Fault::usage, "send either an id or a sender");
  const ListEntry entry{.sender = id ? "" : listed_sender_in(request),
                        .user = list_user_in(request, context.filter),
                        .kind = or_expected(list_kind_named(request.parameter("list").value_or("")),
                                            "list=allow or list=block")};
  const auto settings = context.filter.settings();
  Store store = open_store(*settings);
  const ListedSender listed = id ? list_sender_of(store, *settings, *id, entry.kind, entry.user)
                                 : ListedSender{entry, add_to_lists(store, *settings, {&entry, 1})};
  Json answer = answer_after_change(context, listed.changes);
  answer["sender"] = written_sender(listed.entry.sender);
  return answer;
}

Json post_lists_remove(const DaemonContext& context, const Request& request) {
  const std::string sender = listed_sender_in(request);
  const auto settings = context.filter.settings();
  Store store = open_store(*settings);
  const auto removed =
      remove_from_lists(store, *settings, {&sender, 1}, list_user_in(request, context.filter));
  context.filter.model().refresh();
  return {{"removed", removed}};
}

}  // namespace

const std::vector<Endpoint>& api_endpoints() {
  static const std::vector<Endpoint> endpoints{
      {"GET", "/api/status", {"user", "users"}, get_status},
      {"GET", "/api/statistics", {"since"}, get_statistics},
      {"GET", "/api/history", {"text", "verdict", "since", "before", "limit"}, get_history},
      {"GET", "/api/trial", {"since", "limit"}, get_trial},
      {"POST", "/api/classify", {"user"}, post_classify},
      {"POST", "/api/learn", {"label", "user", "id", "forwarded"}, post_learn},
      {"POST", "/api/undo", {"label", "user", "id"}, post_undo},
      {"GET", "/api/lists", {"user", "sender", "text", "limit", "offset"}, get_lists},
      {"POST", "/api/lists/add", {"list", "sender", "id", "user"}, post_lists_add},
      {"POST", "/api/lists/remove", {"sender", "user"}, post_lists_remove},
      {"GET", "/api/campaigns", {"since", "before", "limit"}, get_campaigns},
      {"POST", "/api/campaigns/undo", {"label", "user", "id"}, post_campaign_undo},
      {"POST", "/api/campaigns/learn", {"label", "user", "id"}, post_campaign_learn}};
  return endpoints;
}

}  // namespace thresher
