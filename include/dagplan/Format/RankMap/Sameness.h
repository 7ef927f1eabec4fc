#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>

/// When two ranks' values count as one. Floats compare by their bits, also
/// within lists and optionals. A struct has `==` and a member `hash()`.
namespace dagplan {

template <typename T>
concept IsOptional = std::same_as<T, std::optional<typename T::value_type>>;

struct SameValue {
  template <std::equality_comparable T>
  bool operator()(const T &a, const T &b) const {
    if constexpr (std::same_as<T, double>)
      return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
    else if constexpr (std::same_as<T, float>)
      return std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
    else if constexpr (IsOptional<T>)
      return a && b ? (*this)(*a, *b) : !a && !b;
    else if constexpr (std::ranges::range<T> &&
                       !std::is_invocable_v<std::hash<T>, T>)
      return std::equal(a.begin(), a.end(), b.begin(), b.end(), *this);
    else
      return a == b;
  }
};

struct HashValue {
  template <typename T>
  size_t operator()(const T &value) const {
    if constexpr (IsOptional<T>) {
      return value ? (*this)(*value) : 0;
    } else if constexpr (std::is_invocable_v<std::hash<T>, T>) {
      return std::hash<T>()(value);
    } else if constexpr (std::ranges::range<T>) {
      size_t hash = 0;
      for (const auto &element : value)
        hash = mix(hash, element);
      return hash;
    } else {
      return value.hash();
    }
  }

  /// For a struct's `hash()`.
  template <typename... Parts>
  static size_t mix(size_t hash, const Parts &...parts) {
    ((hash = (hash ^ HashValue()(parts)) * 0x9e3779b97f4a7c15 + 1), ...);
    return hash;
  }
};

template <typename T>
concept Comparable = std::is_invocable_v<SameValue, const T &, const T &>;

} // namespace dagplan
