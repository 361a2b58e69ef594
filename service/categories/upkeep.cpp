#include "service/categories/upkeep.hpp"

#include <algorithm>

#include "core/classify/pruning.hpp"
#include "service/categories/teach.hpp"
#include "storage/model/stored_table.hpp"

namespace thresher {
namespace {

struct Recount {
  std::vector<Category> categories;
  CategoryTable table;
};

Recount recount_categories(Transaction& transaction) {
  auto categories = list_categories(transaction);
  for (Category& category : categories) category.messages = category.features = 0;
  CategoryTally tally(std::move(categories));
  CategoryTable table;
  const auto settle = [&] { table.put(tally.take_changes(table).records); };
  std::size_t lessons = 0;
  for_each_category_lesson(transaction, [&](const CategoryLesson& lesson) {
    tally.add(lesson.example);
    if (++lessons % kLessonsPerTransaction == 0) settle();
  });
  settle();
  return {tally.categories(), std::move(table)};
}

}  // namespace

std::vector<std::string> category_faults(Transaction& transaction) {
  const Recount recount = recount_categories(transaction);
  std::vector<std::string> faults;
  if (recount.categories != list_categories(transaction)) {
    faults.emplace_back("the sizes of the categories differ from their lessons");
  }
  if (StoredCategoryCounts(transaction).whole().records() != recount.table.records()) {
    faults.emplace_back("the category counts differ from their lessons");
  }
  return faults;
}

void rebuild_categories(Transaction& transaction) {
  const Recount recount = recount_categories(transaction);
  StoredCategoryCounts(transaction).replace(recount.table.records());
  replace_categories(transaction, recount.categories);
}

std::size_t prune_categories(Transaction& transaction, double share) {
  const auto categories = list_categories(transaction);
  std::vector<LessonKey> oldest;
  for (const Category& category : categories) {
    auto lessons = lessons_of_category(transaction, category.name);
    const auto wanted = static_cast<std::size_t>(share * static_cast<double>(lessons.size())) + 1;
    const std::size_t spare = lessons.size() - std::min<std::size_t>(lessons.size(), kLessonsAlwaysKept);
    lessons.resize(std::min({spare, wanted, kLessonsPerTransaction / categories.size()}));
    std::ranges::move(lessons, std::back_inserter(oldest));
  }
  if (oldest.empty()) return 0;
  apply_category_lessons(transaction, hash_key(transaction), {}, oldest);
  StoredCategoryCounts(transaction).compact();
  return oldest.size();
}

}  // namespace thresher
