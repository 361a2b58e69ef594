#include "storage/export_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/features/features.hpp"
#include "core/text/ascii.hpp"
#include "storage/migrations/convert.hpp"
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

void import_row(const ExportLine& line, std::span<const Table> tables, const RowSink& take) {
  const auto& name = line.at("table").get_ref<const std::string&>();
  const auto table = std::ranges::find(tables, name, &Table::name);
  if (table == tables.end()) throw Error(Fault::bad_data, "there is no table \"" + name + "\"");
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

class ExportReader {
 public:
  ExportReader(std::istream& input, std::string name) : input_(input), name_(std::move(name)) {}

  // Returns the schema version.
  int read_heading() {
    require_line();
    if (text_.find(kExportName) == std::string::npos) {
      throw bad_line("this is not a Thresher export; for a backup, use `thresher restore`");
    }
    int version = 0;
    use_line([&](const ExportLine& line) {
      version = line.at("schema_version").get<std::uint16_t>();
      require_known_versions(version, line.at("feature_version").get<std::uint16_t>(), "the export");
    });
    return version;
  }

  void read_rows(std::span<const Table> tables, const RowSink& take) {
    bool closed = false;
    for (std::size_t rows = 0; !closed; ++rows) {
      require_line();
      use_line([&](const ExportLine& line) {
        closed = line.contains("rows");
        if (!closed) return import_row(line, tables, take);
        if (line["rows"] != rows)
          throw Error(Fault::bad_data, fmt::format("{} rows came before this line", rows));
      });
    }
    if (next_line()) throw bad_line("there is more after the closing line");
  }

 private:
  bool next_line() {
    while (std::getline(input_, text_)) {
      ++number_;
      if (!ascii::trim(text_).empty()) return true;
    }
    if (input_.bad()) throw system_failure("cannot read " + name_, errno);
    return false;
  }

  void require_line() {
    if (!next_line()) throw bad_line("the export is cut short: its closing line is missing");
  }

  void use_line(const std::function<void(const ExportLine&)>& use) const {
    try {
      use(parse_export_line(text_));
    } catch (const ExportLine::exception& error) {
      throw bad_line(error.what());
    } catch (const Error& error) {
      if (error.fault() == Fault::bad_data) throw bad_line(error.what());
      throw;
    }
  }

  Error bad_line(std::string_view cause) const {
    return {Fault::bad_data, fmt::format("{}:{}: {}", name_, number_, cause)};
  }

  std::istream& input_;
  std::string name_;
  std::string text_;
  std::size_t number_ = 0;
};

}  // namespace

void write_export(Transaction& transaction, std::ostream& output) {
  const auto write = [&](const ExportLine& line) {
    output << line.dump(-1, ' ', true, ExportLine::error_handler_t::replace) << '\n';
    if (!output) throw system_failure("cannot write the export", errno);
  };
  write({{"format", kExportName}, {"schema_version", kSchemaVersion}, {"feature_version", kFeatureVersion}});
  std::size_t rows = 0;
  read_rows(transaction, all_tables(), [&](const Table& table, std::span<const Value> row) {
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
  ExportReader reader(input, name);
  const int version = reader.read_heading();
  if (version == kSchemaVersion) return reader.read_rows(all_tables(), take);
  const auto tables = tables_of(version);
  const auto copy = converted_copy(
      version, [&](const RowSink& keep) { reader.read_rows(tables, keep); }, name);
  Transaction converted(*copy, Mode::read);
  read_rows(converted, all_tables(), take);
}

}  // namespace thresher
