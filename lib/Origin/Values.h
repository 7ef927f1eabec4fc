// Arrays whose NaNs and infinities each know where they came from.

#pragma once

#include "Selection.h"
#include "dagplan/Support/Inexact.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <memory>

namespace dagplan::origin {

/// The element at which a value that is not finite entered the step. Of two
/// origins, the lesser is the one to report.
struct Origin {
  /// An infinity that was given to the step or written in its graph is
  /// intended, and no fault.
  uint32_t isIntended : 1 = 0;
  /// The position of the op in its rank.
  uint32_t op : 31 = 0;
  uint32_t rank = 0;
  int64_t element = 0;

  auto operator<=>(const Origin &) const = default;

  Origin at(int64_t position, bool intended = false) const {
    return {intended, op, rank, position};
  }
};

/// The selected elements of an array. Its functions and lists count in slots.
struct Values {
  /// The array has its own storage, which is zeroed.
  Values(DType dtype, llvm::ArrayRef<int64_t> shape, Selection selection = {});
  /// The array is given to the step by the op of `origin`. `data` must outlive
  /// it.
  Values(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::StringRef data,
         Origin origin);
  Values(const Values &) = delete;

  int64_t size() const { return int64_t(bytes.size()) / itemSize(dtype); }
  Inexact at(int64_t k) const { return inexactAt(dtype, bytes.begin(), k); }
  /// Lists the elements that are not finite.
  std::vector<int64_t> badElements() const;
  void setOrigin(int64_t k, Origin origin);

  DType dtype;
  llvm::ArrayRef<int64_t> shape;
  Selection selection;
  std::vector<char> storage;
  llvm::StringRef bytes;
  /// This is either empty, if all elements are finite, or has an entry for each
  /// element. The entry of a finite element means nothing.
  std::vector<Origin> origins;
};

using ValuesRef = std::shared_ptr<const Values>;

/// Returns `array` with `rows`, which has its dtype, in place from `start` on.
/// Both must have all their elements.
ValuesRef updated(const Values &array, const Values &rows, int64_t start,
                  int64_t axis);

} // namespace dagplan::origin
