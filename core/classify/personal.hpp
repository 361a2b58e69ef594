#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/classify/verdict.hpp"
#include "core/model/feature_table.hpp"

/// A user's personal record holds the senders and a sample of the text of their lessons. Its entries lie
/// in the shared table, under ids salted with the user's name.
namespace thresher {

/// The ids that a user's lesson counts in their record.
std::vector<FeatureId> personal_ids(std::string_view user, const Features& features);

/// Those of `personal_ids` that stand for the sender. Their weight is the user's opinion of the sender.
std::vector<FeatureId> sender_ids(std::string_view user, const Features& features);

/// An opinion runs from -1 (keeps their mail) to 1 (junks it), and follows the latest lessons most.
float revised_opinion(float opinion, Label label);

/// Ids under which a user's lessons are tallied: all of them, and those that the shared model disputed.
FeatureId lesson_tally_id(std::string_view user);
FeatureId dispute_tally_id(std::string_view user);

/// The lowest score that any of `users` gives a message, of which there must be one. Each draws
/// `shared_score` towards their own label as far as they know the sender or the text.
/// `shared` are the entries of `features`.
double mildest_score(const EntrySource& entries, const Features& features, std::span<const Entry> shared,
                     std::span<const std::string> users, double shared_score);

}  // namespace thresher
