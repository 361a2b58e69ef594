#include "storage/export_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/features/features.hpp"
#include "core/text/ascii.hpp"
#include "storage/schema.hpp"

namespace thresher {
namespace {

using ExportLine = nlohmann::ordered_json;

constexpr std::string_view kExportName = "thresher-export";

struct ExportedValue {
  ExportLine operator()(std::monostate /*null*/) const { return nullptr; }
  // As text, since many JSON tools round numbers beyond 53 bits.
  ExportLine operator()(std::int64_t number) const { return std::to_string(number); }
  ExportLine operator()(double number) const { return number; }
  ExportLine operator()(std::string_view text) const { return text; }
  ExportLine operator()(Blob blob) const { return boost::algorithm::hex_lower(std::string(blob.bytes)); }
};

Value imported_value(const ExportLine& field, const Column& column, Batch& storage) {
  if (field.is_null()) return {};
  if (column.type == ColumnType::real) return field.get<double>();
  const auto& text = field.get_ref<const std::string&>();
  if (column.type == ColumnType::text) return text;
  try {
    if (column.type == ColumnType::blob) return Blob{storage.keep(boost::algorithm::unhex(text))};
    std::size_t used = 0;
    if (const std::int64_t number = std::stoll(text, &used); used == text.size()) return number;
  } catch (const std::exception&) {
    // Neither library says more than the error below.
  }
  throw Error(Fault::bad_data,
              fmt::format("{} is not {}", column.name,
                          column.type == ColumnType::blob ? "hexadecimal" : "a whole number"));
}

void import_row(const ExportLine& line, const RowSink& take) {
  const auto& name = line.at("table").get_ref<const std::string&>();
  const auto table = std::ranges::find(all_tables(), name, &Table::name);
  if (table == all_tables().end()) throw Error(Fault::bad_data, "there is no table \"" + name + "\"");
  Batch storage;
  std::vector<Value> row;
  for (const Column& column : table->columns) {
    row.push_back(imported_value(line.at("row").at(std::string(column.name)), column, storage));
  }
  take(*table, row);
}

// Deeper nesting than an export has would overflow the stack when the value is copied.
ExportLine parse_export_line(const std::string& text) {
  return ExportLine::parse(text, [](int depth, ExportLine::parse_event_t, ExportLine&) {
    if (depth > 2) throw Error(Fault::bad_data, "the values are nested too deep");
    return true;
  });
}

}  // namespace

void write_export(Transaction& transaction, std::ostream& output) {
  const auto write = [&](const ExportLine& line) {
    output << line.dump(-1, ' ', true, ExportLine::error_handler_t::replace) << '\n';
    if (!output) throw system_failure("cannot write the export", errno);
  };
  write({{"format", kExportName}, {"schema_version", kSchemaVersion}, {"feature_version", kFeatureVersion}});
  std::size_t rows = 0;
  read_all_rows(transaction, [&](const Table& table, std::span<const Value> row) {
    ExportLine line;
    line["table"] = table.name;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line["row"][std::string(table.columns[i].name)] = std::visit(ExportedValue(), row[i].held);
    }
    write(line);
    ++rows;
  });
  write({{"rows", rows}});
}

void read_export(std::istream& input, const std::string& name, const RowSink& take) {
  enum class Stage { heading, rows, end } stage = Stage::heading;
  std::size_t rows = 0;
  std::size_t number = 0;
  const auto bad_line = [&](std::string_view cause) {
    return Error(Fault::bad_data, fmt::format("{}:{}: {}", name, number, cause));
  };
  for (std::string text; std::getline(input, text);) {
    ++number;
    if (ascii::trim(text).empty()) continue;
    if (stage == Stage::end) throw bad_line("there is more after the closing line");
    if (stage == Stage::heading && text.find(kExportName) == std::string::npos) {
      throw bad_line("this is not a Thresher export; for a backup, use `thresher restore`");
    }
    try {
      const ExportLine line = parse_export_line(text);
      if (stage == Stage::heading) {
        require_known_versions(line.at("schema_version").get<std::uint16_t>(),
                               line.at("feature_version").get<std::uint16_t>(), "the export");
        stage = Stage::rows;
      } else if (line.contains("rows")) {
        if (line["rows"] != rows)
          throw Error(Fault::bad_data, fmt::format("{} rows came before this line", rows));
        stage = Stage::end;
      } else {
        import_row(line, take);
        ++rows;
      }
    } catch (const ExportLine::exception& error) {
      throw bad_line(error.what());
    } catch (const Error& error) {
      if (error.fault() == Fault::bad_data) throw bad_line(error.what());
      throw;
    }
  }
  if (input.bad()) throw system_failure("cannot read " + name, errno);
  if (stage != Stage::end) throw bad_line("the export is cut short: its closing line is missing");
}

}  // namespace thresher
