// The files of a plan's folder, and how to write them. Verify/LoadPlan.h reads
// them. Each fault is an Error that names the file.

#pragma once

#include "dagplan/Format/Plan.h"
#include "dagplan/Support/StagedOutput.h"

namespace dagplan::format {

constexpr std::string_view planFile = "plan.json";
/// This holds the rank maps. They can grow with the job, so they are no part of
/// plan.json, which every process reads.
constexpr std::string_view factsFile = "ranks.plan.json";
/// This holds source lines and reasons. No run reads it and no hash covers it,
/// so moving a line of a program changes neither its plan nor its checkpoints.
constexpr std::string_view notesFile = "notes.plan.json";
constexpr int notesVersion = 1;

/// Returns the name of a rank's file in a plan of several ranks.
std::string rankFile(int64_t rank);
/// Returns the name of the file in which a plan may keep a rank's graph, as
/// bytecode. No step reads it, and no hash covers it.
std::string graphFile(int64_t rank);

/// Whether `path` is a folder with a plan.json that says that it is a plan,
/// sound or not.
bool isPlanFolder(const std::filesystem::path &path);

/// Returns the names of the entries that belong to the plan in `folder`.
std::set<std::string> listPlanFiles(const std::filesystem::path &folder);

/// Returns a place to build a plan. Publishing it replaces an older plan or an
/// empty folder at `target`; anything else there is refused.
StagedFolder stagePlanFolder(const std::filesystem::path &target);

/// The kernel libraries and constants must be in `folder` already. Does not
/// verify the plan. Equal plans give equal bytes.
void writePlan(const Plan &plan, const std::filesystem::path &folder);

} // namespace dagplan::format
