// Makes arrays with origins from a step's inputs, and moves their rows.

#include "Values.h"

#include "dagplan/Support/Fail.h"
#include "dagplan/Support/ResourceLimits.h"

#include "llvm/ADT/STLExtras.h"

namespace dagplan::origin {
namespace {

/// A search stores arrays that the plan never does, such as all pairs of two
/// lists. It must give up before the system ends the process for those.
template <typename T>
std::vector<T> allocate(int64_t count) {
  if (int64_t bytes = count * int64_t(sizeof(T)); bytes >= minCheckedBytes)
    requireMemory(bytes, "the values of one node");
  return std::vector<T>(count);
}

} // namespace

Values::Values(DType dtype, llvm::ArrayRef<int64_t> shape, Selection chosen)
    : dtype(dtype), shape(shape), selection(std::move(chosen)),
      storage(allocate<char>(selection.countAmong(llvm::product_of(shape)) *
                             itemSize(dtype))),
      bytes(storage.data(), storage.size()) {}

Values::Values(DType dtype, llvm::ArrayRef<int64_t> shape, llvm::StringRef data,
               Origin origin)
    : dtype(dtype), shape(shape), bytes(data) {
  // A caller may give any byte but 0 for true.
  if (dtype == DType::Bool) {
    for (char byte : data)
      storage.push_back(char(byte != 0));
    bytes = {storage.data(), storage.size()};
  }
  for (int64_t k : badElements())
    setOrigin(k, origin.at(k, finitenessOf(at(k)) == Finiteness::Infinite));
}

std::vector<int64_t> Values::badElements() const {
  std::vector<int64_t> bad;
  for (int64_t k = 0, count = isInexact(dtype) ? size() : 0; k < count; ++k)
    if (finitenessOf(at(k)) != Finiteness::Finite)
      bad.push_back(k);
  return bad;
}

void Values::setOrigin(int64_t k, Origin origin) {
  if (origins.empty())
    origins = allocate<Origin>(size());
  origins[k] = origin;
}

ValuesRef updated(const Values &array, const Values &rows, int64_t start,
                  int64_t axis) {
  int64_t extent = array.shape[axis], count = rows.shape[axis];
  if (start < 0 || start > extent - count)
    fail("the rows of an update do not fit when the step is repeated");
  auto result = std::make_shared<Values>(array.dtype, array.shape);
  llvm::copy(array.bytes, result->storage.begin());
  result->origins = array.origins;
  int64_t inner = llvm::product_of(array.shape.drop_front(axis + 1));
  int64_t run = count * inner, itemBytes = itemSize(array.dtype);
  for (int64_t from = 0; from < rows.size(); from += run) {
    int64_t to = (from / run * extent + start) * inner;
    llvm::copy(rows.bytes.substr(from * itemBytes, run * itemBytes),
               &result->storage[to * itemBytes]);
    for (int64_t k = 0; k < run && !rows.origins.empty(); ++k)
      result->setOrigin(to + k, rows.origins[from + k]);
  }
  return result;
}

} // namespace dagplan::origin
