// A set of an array's elements. A search computes only the elements on which a
// bad result depends, which in a solver are those of a few neighbouring cells.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace dagplan::origin {

/// Copies share their list, so that a chain of elementwise ops needs only one.
class Selection {
public:
  /// It selects all elements.
  Selection() = default;
  /// `positions` must rise. If they are most of `size`, all are selected, which
  /// is quicker to work with.
  Selection(std::vector<int64_t> positions, int64_t size);
  static Selection none() { return {{}, 1}; }
  static bool isMostOf(int64_t count, int64_t size) { return 2 * count > size; }

  bool isAll() const { return !list; }
  /// It may be false for equal selections that were made apart.
  bool isSameAs(const Selection &other) const { return list == other.list; }

  int64_t countAmong(int64_t size) const {
    return list ? std::ssize(*list) : size;
  }
  /// A slot numbers the selected elements, and a position numbers all.
  int64_t positionOf(int64_t slot) const { return list ? (*list)[slot] : slot; }
  /// The position must be selected.
  int64_t slotOf(int64_t position) const;

  /// Adds the elements of `other`, for an array of `size`.
  void add(const Selection &other, int64_t size);

private:
  std::shared_ptr<const std::vector<int64_t>> list;
};

} // namespace dagplan::origin
