// Declares the help texts and usage errors that `dagplan` and `dagplan-run`
// share.

#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Validator;
} // namespace CLI

namespace dagplan {

/// Adds --version, and the examples that end each command's help. Call it once
/// all subcommands are there.
void addVersionAndExamples(CLI::App &app);

/// Accepts only these words.
CLI::Validator oneOf(const std::vector<std::string> &choices);

/// Returns the names of the subcommands of `app`.
std::vector<std::string> commandsOf(const CLI::App &app);

/// Returns the subcommand being parsed, such as "dagplan checkpoint verify".
std::string enteredCommand(const CLI::App &app);

/// Explains why parsing failed with `message`. It prefers to name an unknown
/// option or command, because other faults often follow from that one.
std::string describeBadUsage(const CLI::App &app, const std::string &message);

} // namespace dagplan
