#include "config/load.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <utility>

#include "config/spelling.hpp"
#include "core/error.hpp"
#include "core/policy/address_pattern.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLargestConfigFile = 64 << 20;
// YAML's aliases let a small file repeat a mistake without end.
constexpr std::size_t kMaxErrors = 20;

// At a stray comma, yaml-cpp finds one empty document after another until memory runs out.
class ProgressCheck final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a stray comma or sign");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

// Throws `YAML::Exception`.
std::vector<YAML::Node> yaml_documents(const std::string& text) {
  // yaml-cpp would take such a file for one line, and ignore all of it after a comment.
  if (has_bare_cr_line_ends(text))
    throw YAML::ParserException(YAML::Mark(), "lines end in CR alone; save the file with LF or CRLF");
  std::istringstream input(text);
  YAML::Parser parser(input);
  for (ProgressCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

class Mistakes {
 public:
  explicit Mistakes(std::string file) : file_(std::move(file)) {}

  void add(const YAML::Mark& where, const std::string& key, const std::string& cause) {
    lines_.push_back(
        printable(fmt::format("{}:{}: {}{}{}", file_, where.line + 1, key, key.empty() ? "" : ": ", cause)));
  }
  bool are_enough() const { return lines_.size() >= kMaxErrors; }
  void throw_if_any() const {
    if (!lines_.empty()) throw Error(Fault::config, fmt::to_string(fmt::join(lines_, "\n")));
  }
  const std::string& file() const { return file_; }

 private:
  std::string file_;
  std::vector<std::string> lines_;
};

// Reads the keys of one table: those of the whole file, or of one recipient's policy.
class ConfigReader {
 public:
  // `prefix` goes before the keys in messages.
  ConfigReader(std::vector<Setting> table, Mistakes& mistakes, std::string prefix = {})
      : table_(std::move(table)), mistakes_(mistakes), prefix_(std::move(prefix)) {
    for (const Setting& setting : table_) {
      for (auto dot = setting.key.find('.'); dot != std::string_view::npos;
           dot = setting.key.find('.', dot + 1)) {
        known_keys_.emplace_back(setting.key.substr(0, dot));
      }
      known_keys_.emplace_back(setting.key);
    }
  }

  void read(const YAML::Node& keys, const YAML::Mark& where) { read_section(keys, "", where); }

  // A lower threshold is nearly always a score that was written as odds, and it would refuse all spam.
  void check_rejection(const Policy& policy, const std::string& key) {
    const auto place = place_of_key_.find(key);
    if (place == place_of_key_.end() || !policy.reject_above || *policy.reject_above >= policy.thresholds.bad)
      return;
    add_error(place->second, key,
              fmt::format("odds of {} are below thresholds.bad, {}; for a score, write \"score N\"",
                          describe_odds(*policy.reject_above), describe_odds(policy.thresholds.bad)));
  }

  // They are read last, since each starts from the site's policy.
  const YAML::Node& policies() const { return policies_; }

 private:
  void add_error(const YAML::Mark& where, const std::string& key, const std::string& cause) {
    mistakes_.add(where, prefix_ + (prefix_.empty() || key.empty() ? "" : ": ") + key, cause);
  }

  void read_section(const YAML::Node& section, const std::string& name, const YAML::Mark& where) {
    if (section.IsNull()) return;
    if (!section.IsMap()) return add_error(where, name, "expected lines of the form \"key: value\"");
    for (const auto& pair : section) {
      if (mistakes_.are_enough()) return;
      read_key((name.empty() ? "" : name + ".") + ascii::lower(pair.first.Scalar()), pair.second,
               pair.first.Mark());
    }
  }

  void read_key(const std::string& key, const YAML::Node& value, const YAML::Mark& where) {
    if (std::ranges::find(known_keys_, key) == known_keys_.end()) {
      const auto meant = likely_meant(key, known_keys_);
      return add_error(where, key, meant ? "unknown key; did you mean " + *meant + "?" : "unknown key");
    }
    const auto setting = std::ranges::find(table_, key, &Setting::key);
    if (setting == table_.end()) return read_section(value, key, where);
    if (const auto [first, is_new] = place_of_key_.emplace(key, where); !is_new) {
      return add_error(where, key, fmt::format("already set on line {}", first->second.line + 1));
    }
    read_value(*setting, value, where);
  }

  void read_value(const Setting& setting, const YAML::Node& value, const YAML::Mark& where) {
    if (setting.shape == Setting::Shape::single) return take(setting, "", value, where);
    if (value.IsNull()) return;
    if (setting.shape != Setting::Shape::list && !value.IsMap())
      return add_error(where, std::string(setting.key), "expected lines of the form \"name: value\"");
    if (setting.shape == Setting::Shape::policies) {
      policies_ = value;
    } else if (setting.shape == Setting::Shape::map) {
      for (const auto& pair : value) take(setting, pair.first.Scalar(), pair.second, pair.first.Mark());
    } else if (value.IsSequence()) {
      for (const YAML::Node& item : value) take(setting, "", item, item.Mark());
    } else {
      take(setting, "", value, where);
    }
  }

  void take(const Setting& setting, const std::string& name, const YAML::Node& value,
            const YAML::Mark& where) {
    try {
      if (value.IsNull()) throw Error(Fault::config, "needs a value; remove the line to use the default");
      if (!value.IsScalar())
        throw Error(Fault::config, "expected one value; quote text that starts with [ or {");
      setting.take(name, setting.is_path ? resolved(value.Scalar()) : value.Scalar());
    } catch (const Error& error) {
      add_error(where, std::string(setting.key), error.what());
    }
  }

  std::string resolved(const std::string& path) const {
    if (path.empty()) throw Error(Fault::config, "the path is empty");
    if (path.starts_with("~/")) throw Error(Fault::config, "write the home folder out: ~ is not expanded");
    if (path.find("://") != std::string::npos) return path;
    return std::filesystem::absolute(mistakes_.file()).parent_path() / path;
  }

  std::vector<Setting> table_;
  Mistakes& mistakes_;
  std::string prefix_;
  std::vector<std::string> known_keys_;
  std::map<std::string, YAML::Mark> place_of_key_;
  YAML::Node policies_;
};

// What a policy does not set, it takes from the nearest domain above it, or else from the site.
void read_policies(const YAML::Node& entries, Settings& settings, Mistakes& mistakes) {
  // A pattern is longer than those above it, so this order puts it after them.
  std::map<std::pair<std::size_t, std::string>, std::pair<YAML::Mark, YAML::Node>> by_length;
  for (const auto& entry : entries) {
    if (mistakes.are_enough()) return;
    try {
      const std::string name = parse_address_pattern(entry.first.Scalar());
      const auto [first, is_new] =
          by_length.try_emplace({name.size(), name}, entry.first.Mark(), entry.second);
      if (!is_new)
        throw Error(Fault::config,
                    fmt::format("{} is already set on line {}", name, first->second.first.line + 1));
    } catch (const Error& error) {
      mistakes.add(entry.first.Mark(), "recipients", error.what());
    }
  }
  for (const auto& [order, entry] : by_length) {
    if (mistakes.are_enough()) return;
    const std::string& name = order.second;
    Policy policy = policy_of({name.find('@') == std::string::npos ? "@" + name : name}, settings.recipients,
                              settings.policy);
    policy.name = name;
    ConfigReader reader(policy_table(policy), mistakes, "recipients: " + name);
    reader.read(entry.second, entry.first);
    reader.check_rejection(policy, "reject_above");
    settings.recipients.emplace(name, std::move(policy));
  }
}

Identities load_aliases(const std::string& path) {
  const std::string text = read_config_file(path);
  try {
    return Identities(text);
  } catch (const Error& error) {
    throw Error(Fault::config, path + ": " + error.what());
  }
}

}  // namespace

std::string read_config_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> chunk{}; file && text.size() <= kLargestConfigFile;) {
    text.append(chunk.data(), file.read(chunk.data(), chunk.size()).gcount());
  }
  if (file.eof()) return std::string(without_byte_order_mark(text));
  throw Error(Fault::config, system_failure("cannot read " + path, file ? EFBIG : errno).what());
}

Settings parse_settings(const std::string& yaml, const std::string& file) {
  Settings settings;
  settings.file = file;
  Mistakes mistakes(file);
  try {
    ConfigReader reader(settings_table(settings), mistakes);
    for (const YAML::Node& document : yaml_documents(yaml)) reader.read(document, document.Mark());
    reader.check_rejection(settings.policy, "milter.reject_above");
    read_policies(reader.policies(), settings, mistakes);
  } catch (const YAML::Exception& error) {
    const bool has_tabs = yaml.find("\n\t") != std::string::npos;
    mistakes.add(error.mark, "",
                 "not valid YAML: " + error.msg + (has_tabs ? " (indent with spaces, not tabs)" : ""));
  }
  mistakes.throw_if_any();
  return settings;
}

Settings load_settings(const std::optional<std::string>& file) {
  const std::string path = file.value_or(std::string(kDefaultConfigFile));
  std::error_code unreadable;
  if (!file && !std::filesystem::exists(path, unreadable) && !unreadable) return {};
  Settings settings = parse_settings(read_config_file(path), path);
  if (!settings.aliases_file.empty()) settings.identities = load_aliases(settings.aliases_file);
  return settings;
}

}  // namespace thresher
