#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "core/mail/html/css.hpp"
#include "core/mail/html/tag.hpp"

namespace thresher {

/// The rules of <style> elements. Only a rule such as "p", ".a", "p.a" or "#b", outside @media, can
/// hide text. Any other rule that may apply casts doubt on the properties that it sets.
class Stylesheet {
 public:
  static constexpr std::size_t kMaxSelectors = 4096;

  /// `conditional` rules may or may not apply.
  void add(std::string_view css, bool conditional);

  /// What the rules declare for an element with this tag name, class attribute and id.
  Declarations match(std::uint64_t tag, std::string_view classes, std::string_view id) const;

  bool empty() const { return empty_; }
  bool over_limit() const { return rules_.size() >= kMaxSelectors; }

 private:
  struct RuleSlot {
    Declarations& declared;
    bool certain;  ///< The selector picks exactly the elements that match here.
  };

  void add_rule(std::string_view selectors, const Declarations& declarations, bool conditional);
  RuleSlot slot_for(std::string_view selector);

  std::map<std::uint64_t, Declarations> rules_;
  Declarations universal_;
  bool empty_ = true;
};

}  // namespace thresher
