#include "storage/tables/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/bytes.hpp"
#include "core/search/search_text.hpp"
#include "core/text/ascii.hpp"
#include "core/text/characters.hpp"
#include "core/text/split.hpp"
#include "storage/tables/history_search.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/trial.hpp"

namespace thresher {
namespace {

constexpr std::string_view kScanColumns =
    "history.id, digest, queue_id, sender, recipients, subject, verdict, score, reasons, label, language, "
    "category, decided_by, policy, action, "
    "(SELECT COALESCE(in_mailbox, at_milter) FROM trial_verdicts WHERE trial_verdicts.id = history.id), "
    "sender_name, envelope_sender, addressed_to, client";
constexpr int kFeaturesColumn = 20;

// Each line is a weight in thousandths, a space and a name. A total's starts with a sign, and is named by the
// number of its topic. The lines of its examples follow.
constexpr char kTotalSign = '=';

std::string encode_totals(std::span<const TopicTotal> totals) {
  std::string text;
  const auto add_line = [&](double weight, std::string_view name) {
    text.append(fmt::format_int(std::lround(weight * 1000)).c_str()).append(" ").append(name).append("\n");
  };
  for (const TopicTotal& total : totals) {
    text += kTotalSign;
    add_line(total.weight, fmt::format_int(static_cast<int>(total.topic)).c_str());
    for (const auto& [feature, weight] : total.examples) add_line(weight, feature);
  }
  return text;
}

long number_at_start(std::string_view text) {
  long number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::vector<TopicTotal> decode_totals(std::string_view text, double score) {
  std::vector<TopicTotal> totals;
  for (const std::string_view line : split(text, "\n")) {
    const bool is_total = line.starts_with(kTotalSign);
    const double weight = static_cast<double>(number_at_start(line.substr(is_total ? 1 : 0))) / 1000;
    const std::string_view name = line.substr(line.find(' ') + 1);
    if (is_total) {
      totals.push_back({static_cast<Topic>(number_at_start(name) % kTopicCount), weight});
    } else {
      // The first release kept only examples.
      if (totals.empty()) totals.push_back({Topic::undivided, score});
      totals.back().examples.push_back({std::string(name), weight});
    }
  }
  return totals;
}

ScanRecord scan_from(const Row& row) {
  return {
      .id = ScanId{row.integer(0)},
      .digest = digest_from(row.bytes(1)),
      .queue_id = std::string(row.bytes(2)),
      .sender = std::string(row.bytes(3)),
      .sender_name = std::string(row.bytes(16)),
      .envelope_sender = std::string(row.bytes(17)),
      .recipients = std::string(row.bytes(4)),
      .addressed_to = std::string(row.bytes(18)),
      .client = std::string(row.bytes(19)),
      .subject = std::string(row.bytes(5)),
      .is_judged = !row.is_null(6),
      .verdict = row.is_null(6) ? Verdict::unsure : static_cast<Verdict>(row.integer(6)),
      .score = row.real(7),
      .totals = decode_totals(row.bytes(8), row.real(7)),
      .decided_by = std::string(row.bytes(12)),
      .policy = std::string(row.bytes(13)),
      .action = row.is_null(14) ? std::nullopt : std::optional(static_cast<Action>(row.integer(14))),
      .other_verdict = row.is_null(15) ? std::nullopt : std::optional(static_cast<Label>(row.integer(15))),
      .label = row.is_null(9) ? std::nullopt : std::optional(static_cast<Label>(row.integer(9))),
      .language = std::string(row.bytes(10)),
      .category = std::string(row.bytes(11))};
}

std::vector<ScanRecord> scans_where(Transaction& transaction, std::string_view condition,
                                    const Batch& batch) {
  std::vector<ScanRecord> records;
  transaction.run_each(
      fmt::format(
          "SELECT {}, features FROM history LEFT JOIN history_features USING (id) WHERE {} ORDER BY id DESC",
          kScanColumns, condition),
      batch, [&](const Row& row) {
        records.push_back(scan_from(row));
        if (!row.is_null(kFeaturesColumn))
          records.back().features = decode_features(row.bytes(kFeaturesColumn));
      });
  return records;
}

std::string containing(std::string_view text) {
  std::string pattern = "%";
  for (const char c : fold_case(text)) {
    if (c == '%' || c == '_' || c == '!') pattern += '!';
    pattern += c;
  }
  return pattern + "%";
}

}  // namespace

std::vector<Table> history_tables() {
  using enum ColumnType;
  // Features lie apart, so that a pass over history reads only a fraction of the bytes.
  return {{.name = "history",
           .columns = {{"id", integer},        {"digest", blob},      {"queue_id", text},
                       {"sender", text},       {"recipients", text},  {"subject", text},
                       {"verdict", integer},   {"score", real},       {"reasons", text},
                       {"label", integer},     {"language", text},    {"category", text},
                       {"sketch", blob},       {"decided_by", text},  {"policy", text},
                       {"action", integer},    {"sender_name", text}, {"envelope_sender", text},
                       {"addressed_to", text}, {"client", text}},
           .primary_key = "id",
           .indexes = {"lower(queue_id)", "digest"}},
          {.name = "history_search",
           .columns = {{"id", integer},
                       {"searched", text},
                       {"verdict", integer},
                       {"message_id", integer},
                       {"is_cut", integer}},
           .primary_key = "id"},
          {.name = "trial_verdicts",
           .columns = {{"id", integer}, {"at_milter", integer}, {"in_mailbox", integer}},
           .primary_key = "id"},
          {.name = "history_features", .columns = {{"id", integer}, {"features", blob}}, .primary_key = "id"},
          {.name = "history_forged", .columns = {{"id", integer}}, .primary_key = "id"},
          {.name = "history_pulled", .columns = {{"id", integer}}, .primary_key = "id"}};
}

std::vector<ScanId> insert_history(Transaction& transaction, std::span<const ScanRecord> records) {
  Batch rows;
  Batch features;
  Batch forged;
  OtherVerdicts other_verdicts;
  for (const ScanRecord& record : records) {
    if (record.is_forged) forged.add({record.id});
    if (record.other_verdict) other_verdicts.emplace_back(record.id, *record.other_verdict);
    rows.add({record.id, blob_of(record.digest), record.queue_id, record.sender, record.recipients,
              record.subject, record.is_judged ? Value(record.verdict) : Value(), record.score,
              rows.keep(encode_totals(record.totals)), record.language, record.category,
              record.sketch ? Value(Blob{bytes_of(std::span(&*record.sketch, 1))}) : Value(),
              record.decided_by, record.policy, record.action ? Value(*record.action) : Value(),
              record.sender_name, record.envelope_sender, record.addressed_to, record.client});
    if (record.is_judged) features.add({record.id, Blob{features.keep(encode_features(record.features))}});
  }
  std::vector<ScanId> inserted;
  transaction.run_each(
      "INSERT INTO history VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL, $10, $11, $12, $13, $14, $15, "
      "$16, $17, $18, $19) ON CONFLICT DO NOTHING RETURNING id",
      rows, [&](const Row& row) { inserted.push_back(ScanId{row.integer(0)}); });
  transaction.run_each("INSERT INTO history_features VALUES ($1, $2) ON CONFLICT DO NOTHING", features);
  if (forged.runs() > 0)
    transaction.run_each("INSERT INTO history_forged VALUES ($1) ON CONFLICT DO NOTHING", forged);
  save_for_search(transaction, records);
  save_verdicts_at_milter(transaction, other_verdicts);
  return inserted;
}

std::vector<ScanRecord> scans_numbered(Transaction& transaction, std::span<const ScanId> ids) {
  Batch batch;
  for (const ScanId id : ids) batch.add({id});
  return scans_where(transaction, "id = $1 AND verdict IS NOT NULL", batch);
}

std::vector<ScanRecord> scans_without_features(Transaction& transaction, std::span<const ScanId> ids) {
  Batch batch;
  for (const ScanId id : ids) batch.add({id});
  std::vector<ScanRecord> records;
  transaction.run_each(fmt::format("SELECT {} FROM history WHERE id = $1", kScanColumns), batch,
                       [&](const Row& row) { records.push_back(scan_from(row)); });
  return records;
}

std::vector<ScanRecord> find_scans(Transaction& transaction, std::string_view text) {
  for (const std::string& id : search_terms_in(text).ids) {
    Batch batch;
    batch.add({parse_scan_id(id).value_or(ScanId{}), batch.keep(ascii::lower(id))});
    auto scans = scans_where(transaction, "id = $1 OR lower(queue_id) = $2", batch);
    // Long queue ids can differ in nothing but letter case.
    if (std::ranges::count(scans, id, &ScanRecord::queue_id) > 0)
      std::erase_if(scans, [&](const ScanRecord& scan) { return scan.queue_id != id; });
    if (!scans.empty()) return scans;
  }
  return {};
}

void for_each_sketch(Transaction& transaction, std::int64_t most,
                     const std::function<void(ScanId, Verdict, const Sketch&)>& visit) {
  transaction.run(
      "SELECT id, verdict, sketch FROM history WHERE length(sketch) > 0 ORDER BY id DESC LIMIT $1", {most},
      [&](const Row& row) {
        visit(ScanId{row.integer(0)}, static_cast<Verdict>(row.integer(1)),
              array_from<Sketch>(row.bytes(2)).at(0));
      });
}

std::vector<ScanLabel> copies_of(Transaction& transaction, std::span<const Digest> digests) {
  Batch batch;
  for (const Digest& digest : digests) batch.add({blob_of(digest)});
  std::vector<ScanLabel> copies;
  transaction.run_each("SELECT id, digest, label FROM history WHERE digest = $1", batch, [&](const Row& row) {
    copies.push_back({ScanId{row.integer(0)}, digest_from(row.bytes(1)),
                      row.is_null(2) ? std::nullopt : std::optional(static_cast<Label>(row.integer(2)))});
  });
  return copies;
}

std::vector<Digest> digests_of(Transaction& transaction, std::span<const ScanId> ids) {
  Batch batch;
  for (const ScanId id : ids) batch.add({id});
  std::vector<Digest> digests;
  transaction.run_each("SELECT digest FROM history WHERE id = $1", batch,
                       [&](const Row& row) { digests.push_back(digest_from(row.bytes(0))); });
  return digests;
}

void add_opinions(Transaction& transaction, std::span<ScanRecord> records) {
  std::vector<Digest> digests(records.size());
  std::ranges::transform(records, digests.begin(), &ScanRecord::digest);
  const Opinions opinions = opinions_on(transaction, digests);
  for (ScanRecord& record : records) record.opinions = opinions.at(record.digest);
}

bool was_forged(Transaction& transaction, ScanId id) {
  return transaction.integer("SELECT COUNT(*) FROM history_forged WHERE id = $1", {id}) > 0;
}

void set_history_label(Transaction& transaction, ScanId id, std::optional<Label> label) {
  transaction.run("UPDATE history SET label = $2 WHERE id = $1", {id, label ? Value(*label) : Value()});
}

void note_pulled(Transaction& transaction, std::span<const ScanRecord> scans) {
  Batch batch;
  for (const ScanRecord& scan : scans) batch.add({scan.id});
  transaction.run_each("INSERT INTO history_pulled VALUES ($1) ON CONFLICT DO NOTHING", batch);
}

std::set<ScanId> pulled_among(Transaction& transaction, std::span<const ScanId> ids) {
  Batch batch;
  for (const ScanId id : ids) batch.add({id});
  std::set<ScanId> pulled;
  transaction.run_each("SELECT id FROM history_pulled WHERE id = $1", batch,
                       [&](const Row& row) { pulled.insert(ScanId{row.integer(0)}); });
  return pulled;
}

std::int64_t count_history(Transaction& transaction) {
  return transaction.integer("SELECT COUNT(*) FROM history");
}

std::int64_t delete_history(Transaction& transaction, std::optional<Time> end, std::int64_t most) {
  std::int64_t count = 0;
  std::int64_t last = 0;
  transaction.run(
      "SELECT COUNT(*), MAX(id) FROM (SELECT id FROM history WHERE id < $1 ORDER BY id LIMIT $2) AS old",
      {end ? make_scan_id(*end, 0) : kAfterAllScans, most}, [&](const Row& row) {
        count = row.integer(0);
        last = row.integer(1);
      });
  if (count == 0) return 0;
  for (const Table& table : history_tables())
    transaction.run(fmt::format("DELETE FROM {} WHERE id <= $1", table.name), {last});
  return count;
}

bool is_in_history(Transaction& transaction, const std::string& user) {
  return transaction.integer(
             "SELECT COUNT(*) FROM history WHERE lower(sender) = $1 OR ' ' || recipients || ' ' LIKE $2 "
             "ESCAPE '!'",
             {user, containing(' ' + user + ' ')}) > 0;
}

std::vector<ScanRecord> scans_after(Transaction& transaction, ScanId id, std::size_t most) {
  std::vector<ScanRecord> records;
  transaction.run(fmt::format("SELECT {} FROM history WHERE id > $1 ORDER BY id LIMIT $2", kScanColumns),
                  {id, most}, [&](const Row& row) { records.push_back(scan_from(row)); });
  return records;
}

void rewrite_scan_texts(Transaction& transaction, std::span<const ScanRecord> records) {
  Batch rows;
  for (const ScanRecord& record : records) {
    rows.add({record.id, record.sender, record.recipients, record.subject,
              rows.keep(encode_totals(record.totals)), record.decided_by, record.policy, record.sender_name,
              record.envelope_sender, record.addressed_to, record.client});
  }
  transaction.run_each(
      "UPDATE history SET sender = $2, recipients = $3, subject = $4, reasons = $5, decided_by = $6, "
      "policy = $7, sender_name = $8, envelope_sender = $9, addressed_to = $10, client = $11 WHERE id = $1",
      rows);
  save_for_search(transaction, records);
}

void delete_scans(Transaction& transaction, std::span<const ScanId> ids) {
  Batch batch;
  for (const ScanId id : ids) batch.add({id});
  for (const Table& table : history_tables())
    transaction.run_each(fmt::format("DELETE FROM {} WHERE id = $1", table.name), batch);
}

}  // namespace thresher
