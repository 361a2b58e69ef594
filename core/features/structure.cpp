#include <fmt/core.h>

#include <span>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxPartsUsed = 16;
constexpr std::size_t kMaxLinksUsed = 40;
constexpr std::size_t kMaxPathWords = 5;
constexpr std::size_t kMaxMarkupItems = 60;
constexpr std::size_t kHostShape = 7;

template <class T>
std::span<const T> first_items(const std::vector<T>& items, std::size_t limit) {
  return std::span(items).first(std::min(items.size(), limit));
}

void add_parts(const Message& message, FeatureCollector& out) {
  std::string layout;
  for (const Part& part : first_items(message.parts, kMaxPartsUsed)) {
    out.add(Family::parts, "part:", part.type);
    if (!part.charset.empty()) out.add(Family::parts, "part:", part.type, " charset=", part.charset);
    out.add(Family::parts, "part:", part.type, " encoding=", part.encoding.empty() ? "none" : part.encoding);
    if (const std::size_t dot = part.file_name.rfind('.'); dot != std::string::npos) {
      out.add(Family::parts,
              "file:", ascii::lower(std::string_view(part.file_name).substr(dot, kMaxWordBytes)));
    }
    layout += (layout.empty() ? "" : ",") + part.type.substr(part.type.find('/') + 1, kMaxWordBytes);
  }
  out.add(Family::parts, "parts:", layout);
  for (const Defect defect : message.defects) out.add(Family::parts, "defect:", name_of(defect));
}

bool names_another_host(const Link& link) {
  if (link.kind != Link::Kind::anchor || link.host.empty()) return false;
  if (!ascii::starts_with(link.text, "http") && !ascii::starts_with(link.text, "www.")) return false;
  return domain_of(host_of(link.text)) != domain_of(link.host);
}

void add_link_host(const Link& link, FeatureCollector& out) {
  constexpr std::array<std::string_view, 4> kKinds{"anchor", "image", "form", "written link"};
  const std::string_view host = link.host;
  out.add(Family::links, kKinds.at(static_cast<std::size_t>(link.kind)),
          " shape:", shape_of(host, kHostShape));
  if (host.empty()) return;
  out.add(Family::links, "link:", host);
  out.add(Family::links, "link:", domain_of(host));
  out.add(Family::links, "link:", host.substr(host.rfind('.') + 1));
}

void add_links(const Message& message, FeatureCollector& out) {
  const Link* previous = nullptr;
  for (const Link& link : first_items(message.links, kMaxLinksUsed)) {
    if (!previous || previous->host != link.host || previous->kind != link.kind) add_link_host(link, out);
    previous = &link;
    if (names_another_host(link)) out.add(Family::links, "link text:names another host");

    std::string_view path = link.url;
    if (const std::size_t host = ascii::find(path, link.host); host != std::string_view::npos) {
      path.remove_prefix(host + link.host.size());
    }
    for_first_words(path, kMaxPathWords,
                    [&](const Word& word) { out.add(Family::links, "path:", word.text); });
  }
  out.add(Family::links, "links:", magnitude_of(message.links.size()));
}

void add_markup(const Message& message, FeatureCollector& out) {
  constexpr std::uint32_t kCoarseColour = 0xC0C0C0;
  const Markup& markup = message.markup;
  for (const std::string& attribute : first_items(markup.attributes, kMaxMarkupItems)) {
    out.add(Family::markup, "html:", attribute);
  }
  for (const int size : first_items(markup.font_sizes, kMaxMarkupItems)) {
    out.add(Family::markup, "font size:", std::to_string(size));
  }
  for (const std::uint32_t colour : first_items(markup.colours, kMaxMarkupItems)) {
    out.add(Family::markup, "colour:", fmt::format("#{:06x}", colour & kCoarseColour));
  }
  // Only the amount of hidden text is a feature, since its words are there to mislead.
  if (!message.hidden_text.empty()) {
    out.add(Family::markup, "hidden text:", magnitude_of(message.hidden_text.size()));
  }
}

}  // namespace

void add_structure_features(const Message& message, FeatureCollector& out) {
  add_parts(message, out);
  add_links(message, out);
  add_markup(message, out);
}

}  // namespace thresher
