#include "config/setting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

Setting single_setting(std::string_view key, std::string_view help, std::string type, std::string value,
                       ValueCheck take) {
  return {.key = key,
          .help = help,
          .type = std::move(type),
          .value = std::move(value),
          .take = [take = std::move(take)](const std::string&, const std::string& text) { take(text); }};
}

}  // namespace

Setting text_setting(std::string_view key, std::string& member, std::string_view help, ValueCheck check) {
  return single_setting(key, help, "text", member,
                        [&member, check = std::move(check)](const std::string& text) {
                          if (check) check(text);
                          member = text;
                        });
}

Setting list_setting(std::string_view key, std::vector<std::string>& member, std::string_view help,
                     ValueCheck check) {
  Setting setting = single_setting(key, help, "list", fmt::format("[{}]", fmt::join(member, ", ")),
                                   [&member, check = std::move(check)](const std::string& text) {
                                     if (check) check(text);
                                     member.push_back(text);
                                   });
  setting.shape = Setting::Shape::list;
  return setting;
}

Setting networks_setting(std::string_view key, std::vector<Network>& member, std::string_view help) {
  Setting setting = single_setting(
      key, help, "list", "[]", [&member](const std::string& text) { member.push_back(parse_network(text)); });
  setting.shape = Setting::Shape::list;
  return setting;
}

Setting map_setting(std::string_view key, std::string type, std::string_view help, Setting::Take take) {
  return {.key = key,
          .help = help,
          .type = std::move(type),
          .value = "{}",
          .shape = Setting::Shape::map,
          .take = std::move(take)};
}

Setting switch_setting(std::string_view key, bool& member, std::string_view help) {
  return single_setting(
      key, help, "true or false", fmt::to_string(member), [&member](const std::string& text) {
        const std::string word = ascii::lower(text);
        member = word == "true" || word == "yes" || word == "on";
        if (!member && word != "false" && word != "no" && word != "off") {
          throw Error(Fault::config, fmt::format("expected true or false, not \"{}\"", text));
        }
      });
}

Setting odds_setting(std::string_view key, double& member, std::string_view help, Label label) {
  return single_setting(key, help, "odds", fmt::to_string(member),
                        [&member, label](const std::string& text) { member = parse_odds(text, label); });
}

Setting optional_odds_setting(std::string_view key, std::optional<double>& member, std::string_view help) {
  return single_setting(
      key, help, "odds or off", member ? fmt::to_string(*member) : "off", [&member](const std::string& text) {
        member = ascii::equals(text, "off") ? std::nullopt : std::optional(parse_odds(text));
      });
}

Setting count_setting(std::string_view key, std::int64_t& member, std::int64_t least, std::int64_t most,
                      std::string_view help) {
  return single_setting(key, help, fmt::format("{} to {}", least, most), fmt::to_string(member),
                        [=, &member](const std::string& text) { member = parse_count(text, least, most); });
}

Setting duration_setting(std::string_view key, Duration& member, std::string_view help) {
  return single_setting(key, help, "duration", format_duration(member),
                        [&member](const std::string& text) { member = parse_duration(text); });
}

Setting size_setting(std::string_view key, std::int64_t& member, std::int64_t least, std::string_view help) {
  const std::string range = fmt::format("size of {} or more", format_size(least));
  return single_setting(
      key, help, range, member == 0 ? "off" : format_size(member), [=, &member](const std::string& text) {
        member = parse_size(text);
        if (member == 0 || member >= least) return;
        throw Error(Fault::config, fmt::format("expected a {}, or off, not \"{}\"", range, text));
      });
}

Setting as_path(Setting setting) {
  setting.is_path = true;
  if (setting.shape == Setting::Shape::single) setting.type = "path";
  return setting;
}

Setting choice_setting(std::string_view key, std::vector<std::string_view> names, std::size_t chosen,
                       std::function<void(std::size_t)> choose, std::string_view help) {
  const std::string type = fmt::to_string(fmt::join(names, " or "));
  const std::string value(names.at(chosen));
  return single_setting(
      key, help, type, value,
      [type, names = std::move(names), choose = std::move(choose)](const std::string& text) {
        const auto found = std::ranges::find(names, ascii::lower(text));
        if (found == names.end()) {
          throw Error(Fault::config, fmt::format("expected {}, not \"{}\"", type, text));
        }
        choose(found - names.begin());
      });
}

}  // namespace thresher
