#include "core/mail/content.hpp"

#include <charconv>
#include <map>
#include <optional>

#include "core/mail/limits.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/ascii.hpp"
#include "core/text/charset.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxParameterSections = 1000;

// Skips white space and (comments).
std::size_t skip_comments(std::string_view text, std::size_t at) {
  for (std::size_t depth = 0; at < text.size(); ++at) {
    if (text[at] == '(') {
      ++depth;
    } else if (depth > 0) {
      if (text[at] == ')') --depth;
      if (text[at] == '\\') ++at;
    } else if (!ascii::is_blank(text[at])) {
      break;
    }
  }
  return std::min(at, text.size());
}

// Reads a name such as "text" or "base64", in lower case, and moves `at` to what follows it.
std::string read_token(std::string_view text, std::size_t& at) {
  const std::size_t start =
      ascii::skip(text, skip_comments(text, at), [](char c) { return c == '"' || c == '\''; });
  const std::size_t end = ascii::skip(
      text, start, [](char c) { return ascii::is_alnum(c) || c == '-' || c == '_' || c == '.' || c == '+'; });
  at = skip_comments(text, end);
  return ascii::lower(text.substr(start, std::min(end - start, kMaxLabelLength)));
}

std::string first_token(std::string_view text) {
  std::size_t at = 0;
  return read_token(text, at);
}

std::string media_type(std::string_view value, std::string_view default_type) {
  if (value.empty()) return std::string(default_type);
  std::size_t at = 0;
  std::string type = read_token(value, at);
  if (type.empty() || !value.substr(at).starts_with('/')) return "text/plain";
  type += '/';
  return type += read_token(value, ++at);
}

struct Parameter {
  std::string_view name;
  std::string_view value;  ///< Without the quotes around it.
};

// Tolerates a missing semicolon before the parameter and a missing quote after it.
Parameter read_parameter(std::string_view text, std::size_t& at) {
  const std::size_t start = skip_comments(text, at);
  at = ascii::skip(text, start,
                   [](char c) { return !ascii::is_blank(c) && c != '=' && c != ';' && c != '('; });
  const std::string_view name = text.substr(start, at - start);
  at = skip_comments(text, at);
  if (at == text.size() || text[at] != '=') {
    if (at < text.size() && text[at] == ';') ++at;
    return {};
  }
  const std::size_t value = ascii::skip(text, at + 1, ascii::is_blank);
  if (!text.substr(value).starts_with('"')) {
    at = ascii::skip(text, value, [](char c) { return c != ';' && c != '\n'; });
    const std::string_view bare = text.substr(value, at - value);
    return {name, ascii::trim_end(bare.ends_with(')') ? bare.substr(0, bare.rfind(" (")) : bare)};
  }
  at = value + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' && at + 1 < text.size() ? 2 : 1;
  const std::string_view quoted = text.substr(value + 1, at - value - 1);
  if (at == text.size()) return {name, ascii::trim_end(quoted)};
  ++at;
  return {name, quoted};
}

std::string unescape_quoted(std::string_view value) {
  std::string text;
  text.reserve(value.size());
  for (std::size_t at = 0; at < value.size(); ++at) {
    if (value[at] == '\\' && at + 1 < value.size()) ++at;
    if (value[at] != '\r' && value[at] != '\n') text += value[at];
  }
  return text;
}

// Joins the sections of RFC 2231: name*0*=utf-8'en'a%20b; name*1=c.
std::string join_sections(const std::map<unsigned, Parameter>& sections) {
  std::string bytes;
  std::optional<Charset> charset;
  for (auto [number, section] : sections) {
    if (!section.name.ends_with('*')) {
      bytes += unescape_quoted(section.value);
      continue;
    }
    const std::size_t charset_end = ascii::find_or_end(section.value, '\'');
    const std::size_t language_end = section.value.find('\'', charset_end + 1);
    if (!charset && language_end != std::string_view::npos) {
      charset.emplace(section.value.substr(0, charset_end));
      section.value.remove_prefix(language_end + 1);
    }
    decode_hex_escapes(section.value, '%', bytes);
  }
  return charset ? charset->to_utf8(std::move(bytes)) : bytes;
}

}  // namespace

bool ContentFields::keep_if_content_field(const Field& field) {
  std::string_view* kept = nullptr;
  if (ascii::equals(field.name, "content-type")) kept = &type;
  if (ascii::equals(field.name, "content-transfer-encoding")) kept = &encoding;
  if (ascii::equals(field.name, "content-disposition")) kept = &disposition;
  if (kept != nullptr && kept->empty()) *kept = ascii::trim(field.value);
  return kept != nullptr;
}

std::string ContentFields::charset() const {
  return first_token(parameter_of(type, "charset"));
}

std::string parameter_of(std::string_view value, std::string_view name) {
  std::optional<std::string_view> whole;
  std::map<unsigned, Parameter> sections;
  for (std::size_t at = 0; at < value.size();) {
    const Parameter parameter = read_parameter(value, at);
    if (!ascii::starts_with(parameter.name, name)) continue;
    const std::string_view suffix = parameter.name.substr(name.size());
    if (suffix.empty() && !whole) whole = parameter.value;
    if (suffix.starts_with('*') && sections.size() < kMaxParameterSections) {
      unsigned number = 0;
      std::from_chars(suffix.data() + 1, suffix.data() + suffix.size(), number);
      sections.try_emplace(number, parameter);
    }
  }
  return sections.empty() ? unescape_quoted(whole.value_or("")) : join_sections(sections);
}

Part describe_part(const ContentFields& fields, std::string_view default_type, Message& message) {
  Part part{.type = media_type(fields.type, default_type)};
  if (fields.type.empty() && fields.encoding.empty() && fields.disposition.empty()) return part;
  part.charset = fields.charset();
  part.splits_words = part.type == "text/plain" && first_token(parameter_of(fields.type, "delsp")) == "yes" &&
                      first_token(parameter_of(fields.type, "format")) == "flowed";
  part.encoding = first_token(fields.encoding);
  part.attachment = first_token(fields.disposition) == "attachment";
  std::string name = parameter_of(fields.disposition, "filename");
  if (name.empty()) name = parameter_of(fields.type, "name");
  if (name.empty()) return part;
  name = decode_field(name, message, part.charset);
  // A long name keeps its end, which holds the extension.
  if (name.size() > kMaxLabelLength) name.erase(0, first_bytes(name, name.size() - kMaxLabelLength).size());
  part.file_name = std::move(name);
  return part;
}

}  // namespace thresher
