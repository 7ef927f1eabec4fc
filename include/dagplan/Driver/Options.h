#pragma once

#include <string>

namespace dagplan {

/// How to plan, in the words of `dagplan plan`.
struct PlanOptions {
  /// "auto", "mpms" or "none".
  std::string strategy = "auto";
  /// "overlap" or "pytato".
  std::string partition = "overlap";
  /// "cpu" or "none".
  std::string target = "cpu";
  std::string cpu = "native";
  bool noCache = false;
};

} // namespace dagplan
