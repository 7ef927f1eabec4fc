// Composes, masks and shrinks tables of indices, and recognizes those that are
// affine.

#include "IndexTable.h"

#include "llvm/Support/xxhash.h"

namespace dagplan::fusion {
namespace {

/// Returns the strides in C order, with 0 for an axis of extent 1.
Shape broadcastStrides(llvm::ArrayRef<int64_t> shape) {
  Shape strides;
  for (auto [axis, extent] : llvm::enumerate(shape))
    strides.push_back(
        extent == 1 ? 0 : llvm::product_of(shape.drop_front(axis + 1)));
  return strides;
}

/// Calls `visit(position, sum of index * stride)` for each element of `shape`.
template <typename Visit>
void forEachElement(llvm::ArrayRef<int64_t> shape,
                    llvm::ArrayRef<int64_t> strides, Visit visit) {
  while (!shape.empty() && shape.back() == 1)
    shape = shape.drop_back();
  if (shape.empty())
    return visit(0, 0);
  size_t last = shape.size() - 1;
  int64_t length = shape[last];
  int64_t step = strides[last];
  Shape index(last);
  int64_t offset = 0;
  for (int64_t first = 0, size = llvm::product_of(shape); first < size;
       first += length) {
    for (int64_t k = 0; k < length; ++k)
      visit(first + k, offset + k * step);
    for (size_t axis = last; axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      offset -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

/// Returns the entries with one axis dropped, if the used ones agree along it.
std::optional<std::vector<int32_t>> dropAxis(const IndexTable &table,
                                             size_t axis) {
  llvm::ArrayRef<int64_t> shape = table.shape;
  int64_t outer = llvm::product_of(shape.take_front(axis));
  int64_t inner = llvm::product_of(shape.drop_front(axis + 1));
  std::vector<int32_t> kept;
  const int32_t *entry = table.entries.data();
  for (int64_t block = 0; block < outer; ++block) {
    kept.resize(kept.size() + inner, IndexTable::unused);
    int32_t *agreed = &kept[block * inner];
    for (int64_t along = 0; along < shape[axis]; ++along)
      for (int64_t k = 0; k < inner; ++k, ++entry) {
        if (agreed[k] == IndexTable::unused)
          agreed[k] = *entry;
        else if (*entry != agreed[k] && *entry != IndexTable::unused)
          return std::nullopt;
      }
  }
  return kept;
}

} // namespace

void IndexTable::shrink() {
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] > 1)
      if (std::optional<std::vector<int32_t>> kept = dropAxis(*this, axis)) {
        entries = std::move(*kept);
        shape[axis] = 1;
      }
}

std::optional<Shape> IndexTable::affineForm(int64_t extent) const {
  // Guess each slope from one pair of neighbours, then test every entry.
  Shape slopes(shape.size());
  for (auto [axis, stride] : llvm::enumerate(broadcastStrides(shape)))
    for (int64_t k = 0; stride != 0 && k + stride < std::ssize(entries); ++k)
      if (entries[k] != unused && entries[k + stride] != unused &&
          k / stride % shape[axis] != shape[axis] - 1) {
        slopes[axis] = entries[k + stride] - entries[k];
        break;
      }
  std::optional<int64_t> constant;
  bool fits = true;
  forEachElement(shape, slopes, [&](int64_t position, int64_t sum) {
    if (entries[position] == unused)
      return;
    fits &= !constant || *constant == entries[position] - sum;
    constant = entries[position] - sum;
  });
  int64_t lo = constant.value_or(0);
  int64_t hi = lo;
  for (auto [slope, count] : llvm::zip_equal(slopes, shape))
    (slope < 0 ? lo : hi) += slope * (count - 1);
  if (!fits || lo < 0 || hi >= extent)
    return std::nullopt;
  slopes.insert(slopes.begin(), constant.value_or(0));
  return slopes;
}

Shape commonShape(llvm::ArrayRef<const IndexTable *> tables, size_t rank) {
  Shape shape(rank, 1);
  for (const IndexTable *table : tables)
    for (auto [extent, other] : llvm::zip_equal(shape, table->shape))
      extent = std::max(extent, other);
  return shape;
}

IndexTable lookUp(const IndexTable &table,
                  llvm::ArrayRef<const IndexTable *> indices, size_t rank) {
  Shape strides = broadcastStrides(table.shape);
  llvm::SmallVector<const IndexTable *> used;
  for (auto [stride, index] : llvm::zip_equal(strides, indices))
    if (stride != 0)
      used.push_back(index);
  IndexTable result{commonShape(used, rank), {}};
  result.entries.resize(llvm::product_of(result.shape));
  int32_t *positions = result.entries.data();
  for (auto [stride, index] : llvm::zip_equal(strides, indices))
    if (stride != 0)
      forEachElement(result.shape, broadcastStrides(index->shape),
                     [=, entries = index->entries.data(),
                      scale = int32_t(stride)](int64_t to, int64_t from) {
                       positions[to] += entries[from] * scale;
                     });
  for (int32_t &entry : result.entries)
    entry = table.entries[entry];
  return result;
}

IndexTable masked(const IndexTable &table, const IndexTable &mask) {
  assert(broadcastsTo(mask.shape, table.shape));
  IndexTable result = table;
  forEachElement(table.shape, broadcastStrides(mask.shape),
                 [&](int64_t to, int64_t from) {
                   if (mask.entries[from] == 0)
                     result.entries[to] = IndexTable::unused;
                 });
  return result;
}

bool broadcastsTo(llvm::ArrayRef<int64_t> from, llvm::ArrayRef<int64_t> to) {
  return std::ranges::equal(
      from, to, [](int64_t a, int64_t b) { return a == 1 || a == b; });
}

const IndexTable *TablePool::intern(IndexTable table) {
  assert(std::ssize(table.entries) == llvm::product_of(table.shape));
  seen += std::ssize(table.entries);
  table.shrink();
  uint64_t hash = llvm::xxh3_64bits(
      llvm::ArrayRef(reinterpret_cast<const uint8_t *>(table.entries.data()),
                     table.entries.size() * sizeof(int32_t)));
  auto &candidates = byHash[hash >> 1];
  for (const IndexTable *known : candidates)
    if (*known == table)
      return known;
  return candidates.emplace_back(&tables.emplace_back(std::move(table)));
}

} // namespace dagplan::fusion
