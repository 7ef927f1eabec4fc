// Builds the table of planning options, and converts and checks their values.

#include "dagplan/Compiler/Pipeline/Options.h"

#include "dagplan/Format/Placement/Partition.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Spelling.h"
#include "dagplan/Verify/CheckPlacement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"

#include <cassert>

namespace dagplan {
namespace {

using Integers = std::vector<int64_t>;

Integers toIntegers(const OptionValue &value) {
  if (const auto *text = std::get_if<std::string>(&value))
    return placement::parseIntegers(*text);
  if (const auto *number = std::get_if<int64_t>(&value))
    return {*number};
  if (std::holds_alternative<bool>(value))
    fail("expected a number");
  return std::get<Integers>(value);
}

int64_t toInteger(const OptionValue &value, const OptionRules &rules) {
  Integers numbers = toIntegers(value);
  if (numbers.size() != 1)
    fail("expected one number");
  if (rules.least && numbers.front() < *rules.least)
    fail(rules.cause, "expected at least ", *rules.least, ", not ",
         numbers.front());
  return numbers.front();
}

bool toFlag(const OptionValue &value) {
  if (const auto *flag = std::get_if<bool>(&value))
    return *flag;
  if (const auto *text = std::get_if<std::string>(&value))
    if (std::optional<bool> flag = llvm::yaml::parseBool(*text))
      return *flag;
  return toInteger(value, {}) > 0;
}

const std::string &toText(const OptionValue &value) {
  if (!std::holds_alternative<std::string>(value))
    fail("expected a text");
  return std::get<std::string>(value);
}

size_t toChoice(const OptionValue &value,
                const std::vector<std::string> &choices) {
  const std::string &text = toText(value);
  auto found = llvm::find(choices, text);
  if (found == choices.end())
    fail("expected one of ", llvm::join(choices, ", "), ", not '", text, "'",
         didYouMean(text, choices));
  return found - choices.begin();
}

template <typename T>
constexpr PlanOption::Kind kindOf() {
  using Kind = PlanOption::Kind;
  if (std::same_as<T, bool>)
    return Kind::Flag;
  if (std::same_as<T, std::string> || std::is_enum_v<T>)
    return Kind::Text;
  if (std::same_as<T, std::vector<std::string>>)
    return Kind::Texts;
  return std::same_as<T, Integers> ? Kind::Integers : Kind::Integer;
}

template <auto Member>
void assignField(const PlanOption &option, PlanOptions &options,
                 const OptionValue &value) {
  using Kind = PlanOption::Kind;
  auto &field = options.*Member;
  using T = std::remove_reference_t<decltype(field)>;
  if constexpr (std::is_enum_v<T>)
    field = static_cast<T>(toChoice(value, option.choices));
  else if constexpr (kindOf<T>() == Kind::Flag)
    field = toFlag(value);
  else if constexpr (kindOf<T>() == Kind::Integer)
    field = toInteger(value, option.rules);
  else if constexpr (kindOf<T>() == Kind::Integers)
    field = toIntegers(value);
  else if constexpr (kindOf<T>() == Kind::Text)
    field = toText(value);
  else
    field.push_back(toText(value));
}

template <auto Member>
PlanOption makeRow(const char *name, OptionScope scope, const char *help,
                   const std::vector<std::string> &choices,
                   const OptionRules &rules) {
  auto initial = PlanOptions().*Member;
  using T = decltype(initial);
  std::string text;
  if constexpr (std::is_enum_v<T>)
    text = choices.front();
  else if constexpr (llvm::is_one_of<T, int64_t, std::string>::value)
    text = concat(initial);
  return {name, help,    scope, kindOf<T>(),
          text, choices, rules, assignField<Member>};
}

} // namespace

void GraphOptions::parseSize(const std::string &text) {
  auto [name, digits] = llvm::StringRef(text).rsplit('=');
  int64_t value = 0;
  if (digits.getAsInteger(10, value))
    fail("--size: expected NAME=INTEGER, not ", text);
  if (!sizes.emplace(name, value).second)
    fail("--size: ", text, " repeats a name");
}

void PlanOption::set(PlanOptions &options, const OptionValue &value) const try {
  assign(*this, options, value);
  if (rules.check)
    rules.check(options);
} catch (const Error &error) {
  fail("--", name, ": ", error.what());
}

std::span<const PlanOption> optionTable() {
  static const PlanOption table[] = {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define OPTION(name, field, Type, initial, scope, help, ...)                   \
  makeRow<&PlanOptions::field>(name, OptionScope::scope, help, {},             \
                               {__VA_ARGS__}),
#define CHOICE(name, field, Enum, scope, help, values)                         \
  makeRow<&PlanOptions::field>(name, OptionScope::scope, help, {values}, {}),
#define VALUE(enumerator, spelling) std::string(spelling),
#include "dagplan/Compiler/Pipeline/Options.def"
      // NOLINTEND(bugprone-macro-parentheses)
  };
  return table;
}

const PlanOption &findOption(std::string_view name, OptionScope scope) {
  std::vector<std::string> flags;
  for (const PlanOption &option : optionTable()) {
    if (option.scope > scope)
      continue;
    if (option.name == name)
      return option;
    flags.push_back("--" + option.name);
  }
  std::string flag = concat("--", name);
  fail("unknown option '", flag, "'", didYouMean(flag, flags));
}

const std::string &targetName(TargetKind target) {
  return findOption("target", OptionScope::Emit).choices[size_t(target)];
}

std::unique_ptr<codegen::Target> createTarget(const PlanOptions &options) {
  auto target = codegen::createTarget(
      {targetName(options.target), options.cpu, options.gpuArch,
       options.math == MathMode::Fast, options.cubins, options.devices,
       options.pageBytes});
  assert(target->machine().gpu.has_value() ==
         (options.target == TargetKind::Gpu));
  if (!target->machine().gpu && llvm::product_of(options.devices) > 1)
    fail("--devices needs --target ", codegen::gpuTargetName);
  return target;
}

} // namespace dagplan
