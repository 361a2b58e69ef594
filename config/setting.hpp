#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/network.hpp"
#include "core/classify/verdict.hpp"
#include "core/time.hpp"

namespace thresher {

/// One key of the config file, bound to the member that it sets. One row drives loading, checking
/// and the reference.
struct Setting {
  enum class Shape { single, list, map, policies };  ///< All but a single value are empty by default.
  using Take = std::function<void(const std::string& name, const std::string& value)>;

  std::string_view key;  ///< With dots between its levels.
  std::string_view help;
  std::string type;   ///< For the reference: "duration", "asio or libmilter".
  std::string value;  ///< The member's value when the row was made, as one would write it.
  Shape shape = Shape::single;
  bool is_path = false;  ///< A relative value starts from the config file's folder.

  /// Takes the value, or each item of a list, or each name and value of a map (`name` is otherwise
  /// empty). Throws an Error that says what is wrong; the loader adds the file, line and key.
  Take take;
};

/// Throws an Error that says what is wrong with a value.
using ValueCheck = std::function<void(const std::string&)>;

Setting text_setting(std::string_view key, std::string& member, std::string_view help, ValueCheck check = {});
Setting list_setting(std::string_view key, std::vector<std::string>& member, std::string_view help,
                     ValueCheck check = {});
Setting networks_setting(std::string_view key, std::vector<Network>& member, std::string_view help);
Setting map_setting(std::string_view key, std::string type, std::string_view help, Setting::Take take);
Setting switch_setting(std::string_view key, bool& member, std::string_view help);
Setting odds_setting(std::string_view key, double& member, std::string_view help, Label label = Label::spam);
Setting optional_odds_setting(std::string_view key, std::optional<double>& member, std::string_view help);
Setting count_setting(std::string_view key, std::int64_t& member, std::int64_t least, std::int64_t most,
                      std::string_view help);
/// "90s", "10m", "12h", "14d"; "off" is zero.
Setting duration_setting(std::string_view key, Duration& member, std::string_view help);
/// "500MB", "2GB"; "off" is zero.
Setting size_setting(std::string_view key, std::int64_t& member, std::int64_t least, std::string_view help);
Setting as_path(Setting setting);

Setting choice_setting(std::string_view key, std::vector<std::string_view> names, std::size_t chosen,
                       std::function<void(std::size_t)> choose, std::string_view help);

/// `names` are in the order of the enum's values.
template <class Enum>
Setting choice_setting(std::string_view key, Enum& member, std::vector<std::string_view> names,
                       std::string_view help) {
  return choice_setting(
      key, std::move(names), static_cast<std::size_t>(member),
      [&member](std::size_t index) { member = static_cast<Enum>(index); }, help);
}

}  // namespace thresher
