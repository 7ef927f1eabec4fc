// Suggests the known name that is closest to a wrong one, for error messages.

#pragma once

#include <string>
#include <string_view>

namespace dagplan {

class Spelling {
public:
  explicit Spelling(std::string_view name);
  template <typename Names>
  Spelling(std::string_view name, Names &&candidates) : Spelling(name) {
    for (const auto &candidate : candidates)
      consider(candidate);
  }

  /// The order of candidates does not affect the answer.
  void consider(std::string_view candidate);

  /// Returns "; did you mean 'closest'?" for an unknown name, or else "".
  std::string didYouMean() const;
  /// Suggests which of the user's names was meant to be a missing one.
  std::string didYouMeanItBy() const;

private:
  std::string name, closest;
  /// This is the distance to `closest`, or at first the most that is allowed.
  size_t edits;
};

/// Takes a range of anything that converts to a string_view.
template <typename Names>
std::string didYouMean(std::string_view name, Names &&known) {
  return Spelling(name, known).didYouMean();
}

} // namespace dagplan
