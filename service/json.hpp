#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/categories/categorise.hpp"
#include "service/scanning/scan.hpp"

namespace thresher {

struct LessonCounts;
struct UndoCounts;

/// The JSON that the CLI and the web API share.
using Json = nlohmann::ordered_json;

/// One line of ASCII, so that it is safe for a terminal too. Invalid UTF-8 is replaced.
std::string to_text(const Json& json);

Json text_or_null(const std::string& text);
Json label_or_null(std::optional<Label> label);

/// "2027-01-31T18:05:00Z".
std::string iso_time(Time time);

Json json_of(const ScanResult& result);
Json json_of(const std::string& path, const ScanResult& result);
Json json_of(const ScanRecord& record);
/// The part of that which says who has taught what about the message.
Json json_of_labels(const ScanRecord& record);
Json json_of(const LessonCounts& counts);
Json json_of(const UndoCounts& counts);
/// A message's language and category, as fields to add to its result's.
Json json_of_traits(const Message& message, const std::optional<CategoryChoice>& choice);

}  // namespace thresher
