#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
class Validator;
} // namespace CLI

/// What the commands say about their own use.
namespace dagplan {

/// Adds --version, and the examples that end each command's help. Call it once
/// all subcommands are there.
void addVersionAndExamples(CLI::App &app);

/// Accepts only these words.
CLI::Validator oneOf(const std::vector<std::string> &choices);

/// The names of the subcommands of `app`.
std::vector<std::string> commandsOf(const CLI::App &app);

/// The commands that parsing has entered, such as "dagplan checkpoint verify".
std::string enteredCommand(const CLI::App &app);

/// After parsing has failed with `message`. An unknown option or command comes
/// first, because other faults, such as a missing option, follow from it.
std::string describeBadUsage(const CLI::App &app, const std::string &message);

} // namespace dagplan
