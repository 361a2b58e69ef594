#include <array>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxTextWords = 1000;
constexpr std::size_t kOpeningWords = 500;
constexpr std::size_t kWindowWords = 50;
constexpr std::size_t kMaxGapBytes = 4;
constexpr std::size_t kGreetingWords = 2;

// "$1,250.00" as "$9,999.99".
std::string masked_digits(std::string_view number) {
  std::string masked(number);
  std::ranges::replace_if(masked, ascii::is_digit, '9');
  return masked;
}

class TextFeatures {
 public:
  TextFeatures(std::string_view text, FeatureCollector& out) : text_(text), out_(out) {}

  void read() {
    read_words(kOpeningWords);
    while (position_ < text_.size() && words_read_ < kMaxTextWords) {
      skip_to_next_window();
      read_words(words_read_ + kWindowWords);
    }
    constexpr std::size_t kPercent = 100;
    out_.add(Family::style, "capitals percent:", magnitude_of(kPercent * capitals_ / (words_read_ + 1)));
    out_.add(Family::style, "length:", magnitude_of(text_.size()));
  }

 private:
  // Until `words_read_` reaches `until`, or the text ends.
  void read_words(std::size_t until) {
    while (words_read_ < until) {
      const auto word = words_.next();
      if (!word) return move_to(text_.size());
      add_gap_before(*word);
      add_word(*word);
      // A written link has its own features, and its tracking codes would use up the limit on words.
      if (text_.substr(position_).starts_with("://")) {
        move_to(
            ascii::skip(text_, position_, [](char c) { return !ascii::is_blank(c) && !ascii::is_8bit(c); }));
      }
    }
  }

  // After its opening, a long text is read in evenly spaced windows, so that filler at the start cannot use
  // up the limit on words.
  void skip_to_next_window() {
    const std::size_t words_left = kMaxTextWords - words_read_;
    const std::size_t likely_bytes = words_left * (position_ - bytes_skipped_) / words_read_;
    if (position_ + likely_bytes >= text_.size()) return;
    out_.add(Family::style, "limit:words");
    const std::size_t gap = (text_.size() - position_ - likely_bytes) * kWindowWords / words_left;
    const std::size_t target =
        ascii::skip(text_, first_bytes(text_, position_ + gap).size(), ascii::is_alnum);
    bytes_skipped_ += target - position_;
    move_to(target);
  }

  void move_to(std::size_t target) {
    position_ = target;
    words_ = WordSplitter(text_.substr(target));
  }

  void add_gap_before(const Word& word) {
    const auto start = static_cast<std::size_t>(word.original.data() - text_.data());
    if (start > position_) {
      const std::string_view gap = text_.substr(position_, start - position_);
      if (gap != " ") out_.add(Family::punctuation, "signs:", first_bytes(gap, kMaxGapBytes));
    }
    position_ = start + word.original.size();
  }

  void add_word(const Word& word) {
    const std::string_view text = is_noise(word) ? "(code)" : word.text;
    out_.add(Family::words, text);
    if (words_read_ > 0) out_.add(Family::pairs, previous_, " ", text);
    if (words_read_ < kGreetingWords)
      out_.add(Family::style, "greeting:", previous_, words_read_ > 0 ? " " : "", text);
    if (word.capitals) {
      out_.add(Family::style, "capitals:", text);
      ++capitals_;
    }
    if (word.disguised) out_.add(Family::style, "style:disguised");
    if (word.kind == Word::Kind::money || word.kind == Word::Kind::number) {
      out_.add(Family::style, "number:", masked_digits(text));
    }
    previous_ = {previous_bytes_.data(), text.copy(previous_bytes_.data(), previous_bytes_.size())};
    ++words_read_;
  }

  std::string_view text_;
  FeatureCollector& out_;
  WordSplitter words_{text_};
  std::size_t bytes_skipped_ = 0;
  std::size_t position_ = 0;  // Where the last word ended.
  std::size_t words_read_ = 0;
  std::size_t capitals_ = 0;
  std::array<char, kMaxWordBytes> previous_bytes_{};
  std::string_view previous_;
};

}  // namespace

void add_text_features(const Message& message, FeatureCollector& out) {
  TextFeatures(message.text.empty() ? message.other_text : message.text, out).read();
}

}  // namespace thresher
