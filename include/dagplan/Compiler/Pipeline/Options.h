// Declares the planning options, both as a struct and as a table through which
// the commands, the registered pipelines and the C API set them by name.

#pragma once

#include "dagplan/Compiler/Target/Registry.h"
#include "dagplan/Format/MessageSummary.h"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace dagplan {

/// The files of a graph, and the values of its size parameters.
struct GraphOptions {
  std::vector<std::string> paths;
  std::map<std::string, int64_t> sizes;
  /// The threads that may work on the graph, or 0 for all available cores.
  int threads = 0;

  /// Adds a size that is written as NAME=INTEGER, or throws an Error.
  void parseSize(const std::string &text);
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPTION(...)
#define CHOICE(name, field, Enum, scope, help, values)                         \
  enum class Enum : uint8_t { values };
#define VALUE(enumerator, spelling) enumerator,
#include "dagplan/Compiler/Pipeline/Options.def"

/// Has one field for each row of Options.def, which describes them.
struct PlanOptions {
#define OPTION(name, field, Type, initial, ...) Type field = initial;
#define CHOICE(name, field, Enum, ...) Enum field{};
#include "dagplan/Compiler/Pipeline/Options.def"
  // NOLINTEND(bugprone-macro-parentheses)

  /// A rank that is planned apart can ask its peers for the batches of its
  /// messages through this function, instead of reading their `summaries`.
  std::function<MessageBatches(const MessageSummary &)> levelWithPeers;
};

/// Says where an option is accepted. Each scope includes those before it.
enum class OptionScope : uint8_t {
  /// The option affects compiling, so `dagplan emit` takes it.
  Emit,
  /// Everything that plans a graph takes the option.
  Plan,
  /// Only `dagplan plan` and the registered pipelines take the option.
  Apart,
};

/// The optional columns of a row.
struct OptionRules {
  /// The help shows this in place of the value's type.
  std::string valueName;
  /// The least value of an integer. Its error starts with `cause`.
  std::optional<int64_t> least;
  std::string cause;
  /// This runs once the field is set, and throws an Error for a bad value.
  void (*check)(const PlanOptions &set) = nullptr;
};

/// A value for an option. Every option also accepts its value as text.
using OptionValue =
    std::variant<bool, int64_t, std::vector<int64_t>, std::string>;

/// One row of the table.
struct PlanOption {
  /// Each value that is set for an option of the kind Texts joins its list.
  enum class Kind : uint8_t { Flag, Integer, Integers, Text, Texts };

  /// Sets the field, or throws an Error that starts with the option's flag.
  void set(PlanOptions &options, const OptionValue &value) const;

  std::string name, help;
  OptionScope scope;
  Kind kind;
  /// This is empty unless the option is a text or an integer with a default.
  std::string defaultText;
  /// The spellings of a choice, in the order of its enum.
  std::vector<std::string> choices;
  OptionRules rules;
  void (*assign)(const PlanOption &, PlanOptions &, const OptionValue &);
};

std::span<const PlanOption> optionTable();

/// Returns the option of this name within `scope`, or throws an Error.
const PlanOption &findOption(std::string_view name, OptionScope scope);

/// Returns the word that chooses `target` in `--target`.
const std::string &targetName(TargetKind target);

/// Throws an Error if the options name an unknown machine, or several devices
/// without a GPU.
std::unique_ptr<codegen::Target> createTarget(const PlanOptions &options);

} // namespace dagplan
