#include "config/settings.hpp"

#include <algorithm>

#include "config/quantity.hpp"
#include "core/categories/name.hpp"
#include "core/location.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// A smaller budget must be a typing mistake, such as 2MB for 2GB, and pruning to it would destroy nearly all
// lessons.
constexpr std::int64_t kSmallestBudget = 4 << 20;

Setting category_thresholds_setting(std::map<std::string, double>& by_name) {
  return {.key = "categories.thresholds",
          .help = "The same for single categories, by name.",
          .type = "map of odds",
          .value = "{}",
          .shape = Setting::Shape::map,
          .take =
              [&by_name](const std::string& name, const std::string& odds) {
                require_category_name(name);
                by_name[ascii::lower(name)] = parse_odds(odds);
              },
          .clear = [&by_name] { by_name.clear(); }};
}

}  // namespace

std::vector<Setting> settings_table(Settings& settings) {
  std::vector<Setting> table{
      as_path(text_setting("database", settings.database, "An SQLite file, or a postgresql:// URL.")),
      as_path(text_setting("state_folder", settings.state_folder,
                           "Where this host keeps its control socket and other files of its own. Unless set: "
                           "beside an SQLite database, or else /var/lib/thresher.")),
      size_setting(
          "size_budget", settings.size_budget, kSmallestBudget,
          "The most that the database may take. Past it, old history and the least needed lessons go."),
      choice_setting("classifier", settings.classifier, {"perceptron", "bayes"},
                     "Naive Bayes with a perceptron on top, or naive Bayes alone."),
      odds_setting("thresholds.bad", settings.thresholds.bad,
                   "Mail is spam when it is this many times likelier to be spam than not."),
      odds_setting("thresholds.good", settings.thresholds.good,
                   "Mail is ham when it is this many times likelier to be good than spam. Mail between the "
                   "thresholds is unsure, and is delivered normally."),
      text_setting(
          "authserv_id", settings.authserv_id,
          "The name that your own server writes in Authentication-Results. Only those results count; "
          "unless set, none do. Set it only if the milter that writes them also removes forged ones."),
      odds_setting("categories.threshold", settings.category_thresholds.usual,
                   "Mail gets a category that is this many times likelier than the next; else \"unknown\"."),
      category_thresholds_setting(settings.category_thresholds.by_name),
      duration_setting("history.keep", settings.keep_history,
                       "How long each scanned message's sender, subject, verdict and features are kept, for "
                       "`history` and for learning by id."),
      as_path(text_setting("users.aliases", settings.aliases_file,
                           "A file that maps addresses to the users whose mail they receive."))};
  for (const auto& part :
       {settings_table(settings.milter), settings_table(settings.feedback), settings_table(settings.web)}) {
    std::ranges::copy(part, std::back_inserter(table));
  }
  return table;
}

std::string state_file(const Settings& settings, std::string_view name) {
  if (!settings.state_folder.empty()) return settings.state_folder + "/" + std::string(name);
  if (is_postgres_url(settings.database)) return std::string(kDefaultStateFolder) + "/" + std::string(name);
  return settings.database + "." + std::string(name);
}

}  // namespace thresher
