#include "storage/tables/undo.hpp"

#include "storage/schema.hpp"

namespace thresher {

std::vector<Table> undo_tables() {
  using enum ColumnType;
  return {{.name = "lesson_undo",
           .columns = {{"number", integer},
                       {"given_as", integer},
                       {"step", integer},
                       {"history_label", integer},
                       {"label", integer},
                       {"manner", integer},
                       {"time", integer},
                       {"features", blob}},
           .primary_key = "number, given_as"}};
}

void insert_undo_records(Transaction& transaction, const UndoRecords& records) {
  Batch batch;
  for (const auto& [number, of_lesson] : records) {
    for (const auto& [given_as, step, label, replaced] : of_lesson) {
      const Value history_label = label ? Value(*label) : Value();
      if (replaced) {
        batch.add({number, given_as, step, history_label, replaced->label, replaced->manner,
                   seconds_of(replaced->time), Blob{batch.keep(encode_features(replaced->features))}});
      } else {
        batch.add({number, given_as, step, history_label, {}, {}, {}, {}});
      }
    }
  }
  transaction.run_each("INSERT INTO lesson_undo VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", batch);
}

UndoRecords find_undo_records(Transaction& transaction, std::span<const LessonNumber> numbers) {
  Batch batch;
  for (const LessonNumber number : numbers) batch.add({number});
  UndoRecords records;
  transaction.run_each(
      "SELECT number, given_as, step, history_label, label, manner, time, features FROM lesson_undo "
      "WHERE number = $1 ORDER BY given_as",
      batch, [&](const Row& row) {
        const auto label_at = [&](int column) { return row.integer(column) != 0 ? Label::spam : Label::ham; };
        UndoRecord record{.given_as = row.integer(1), .step = row.integer(2)};
        if (!row.is_null(3)) record.history_label = label_at(3);
        if (!row.is_null(4)) {
          record.replaced = Lesson{.label = label_at(4),
                                   .manner = static_cast<Manner>(row.integer(5)),
                                   .time = Time(Duration(row.integer(6))),
                                   .features = decode_features(row.bytes(7))};
        }
        records[row.integer(0)].push_back(std::move(record));
      });
  return records;
}

void delete_undo_records(Transaction& transaction, std::span<const Lesson> lessons) {
  Batch batch;
  for (const Lesson& lesson : lessons) batch.add({lesson.number});
  transaction.run_each("DELETE FROM lesson_undo WHERE number = $1", batch);
}

std::int64_t next_undo_step(Transaction& transaction) {
  return transaction.integer("SELECT MAX(step) FROM lesson_undo") + 1;
}

}  // namespace thresher
