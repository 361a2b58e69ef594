#include "tests/service/contract/lessons.hpp"

#include <random>

#include "storage/model/stored_model.hpp"

namespace thresher {

std::string sample_message(int number, Label label) {
  std::mt19937 random(2 * number + static_cast<int>(label));
  const auto word = [&] {
    // Mostly from a small stock that leans to the label, and now and then a rare one.
    auto index = random() % 8 == 0 ? random() : random() % 300 + (label == Label::spam ? 200 : 0);
    std::string letters = "w";
    for (; index > 0 || letters.size() < 4; index /= 26) letters += static_cast<char>('a' + index % 26);
    return letters + " ";
  };
  std::string text = "From: sender@example.org\nSubject: " + word();
  text += word() + "\n\n";
  for (int i = 0; i < 60; ++i) text += word();
  return text + "\n";
}

Lesson sample_lesson(HashKey key, int number, Label written_as, Label label, std::string user) {
  static const Settings settings;
  return lesson_from(read_message(sample_message(number, written_as), key, settings), key, label,
                     std::move(user), Time(Duration(number)));
}

LessonCounts teach(Store& store, std::vector<Lesson> wanted, const std::vector<LessonKey>& unwanted) {
  auto transaction = store.write();
  auto counts = apply_lessons(transaction, hash_key(transaction), std::move(wanted), unwanted);
  transaction.commit();
  return counts;
}

void teach_samples(Store& store, int count, int first) {
  const HashKey key = hash_key(store);
  std::vector<Lesson> lessons;
  for (int number = first; number < first + count; ++number) {
    for (const Label label : {Label::spam, Label::ham})
      lessons.push_back(sample_lesson(key, number, label, label));
  }
  teach(store, std::move(lessons));
}

Model stored_model(Store& store) {
  auto transaction = store.read();
  return StoredModel(transaction).whole();
}

std::vector<Entry> entries_of(const Model& model) {
  return model.table.records();
}

std::vector<Entry> counts_of(const Model& model) {
  auto entries = entries_of(model);
  for (Entry& entry : entries) entry.weight = 0;
  return entries;
}

}  // namespace thresher
