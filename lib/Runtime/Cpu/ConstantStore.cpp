// Finds equal constants across plans by their hash, and confirms each match
// byte by byte.

#include "ConstantStore.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"

#include <algorithm>
#include <mutex>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Smaller constants are not worth an entry in the table.
constexpr int64_t minSharedBytes = 16 << 10;

/// The large constants of the loaded plans, by their size and hash.
class ConstantTable {
public:
  using Key = std::pair<size_t, Hash>;

  std::shared_ptr<char> find(Key key, std::string_view bytes) {
    std::unique_lock lock(mutex);
    auto entry = entries.find(key);
    std::shared_ptr<char> known =
        entry == entries.end() ? nullptr : entry->second.lock();
    lock.unlock();
    return known && bytes == std::string_view(known.get(), bytes.size())
               ? known
               : nullptr;
  }

  void add(const std::map<Key, std::weak_ptr<char>> &more) {
    std::scoped_lock lock(mutex);
    std::erase_if(entries, [](auto &entry) { return entry.second.expired(); });
    entries.insert(more.begin(), more.end());
  }

private:
  std::mutex mutex;
  std::map<Key, std::weak_ptr<char>> entries;
};

/// The table is never destroyed, because jobs may outlive static objects.
ConstantTable &constantTable = *new ConstantTable;

} // namespace

ConstantStore::ConstantStore(const RankPlan &plan,
                             const std::filesystem::path &folder, bool shares,
                             Workers &workers, const BufferRegions &regions) {
  if (plan.constantsFile.empty())
    return;
  std::filesystem::path file = folder / plan.constantsFile;
  size_t bytes = file_size(file);
  // The padding lets kernels load a whole vector at the end of the last array,
  // as they can at the end of any other.
  whole = workers.map(int64_t(bytes) + alignment, "the constants",
                      regions.in(Space::Constant));
  readFileInto(file, {whole.data(), bytes});
  if (shares && bytes >= minSharedBytes)
    share(plan, workers, regions);
}

void ConstantStore::share(const RankPlan &plan, Workers &workers,
                          const BufferRegions &regions) {
  std::map<Extent, ConstantTable::Key> unknown;
  bool hasKnown = false;
  std::map<Extent, BufferId> ids;
  for (BufferId id = 0; id < std::ssize(plan.buffers); ++id) {
    const Buffer &buffer = plan.buffers[id];
    Extent extent{buffer.offset, byteSize(buffer)};
    if (buffer.space != Space::Constant || extent.second == 0 ||
        !places.try_emplace(extent).second)
      continue;
    ids[extent] = id;
    if (extent.second < minSharedBytes)
      continue;
    std::string_view bytes(whole.data() + buffer.offset, extent.second);
    ConstantTable::Key key{bytes.size(), hashBytes(bytes)};
    places[extent] = constantTable.find(key, bytes);
    if (places[extent])
      hasKnown = true;
    else
      unknown[extent] = key;
  }

  // The constants that no other plan has move together into a smaller block.
  int64_t ownBytes = 0;
  std::vector<Region> own;
  for (const auto &[extent, place] : places)
    if (!place) {
      own.push_back(regions.at(ids[extent], ownBytes));
      ownBytes += alignUp(extent.second, alignment);
    }
  auto block = std::make_shared<MappedMemory>(
      hasKnown
          ? workers.map(ownBytes + alignment, "the constants", std::move(own))
          : std::move(whole));
  char *next = block->data();
  for (auto &[extent, place] : places) {
    if (place)
      continue;
    auto [offset, bytes] = extent;
    place = {block, hasKnown ? next : block->data() + offset};
    if (hasKnown)
      std::copy_n(whole.data() + offset, bytes, next);
    next += alignUp(bytes, alignment);
  }
  whole = {};

  std::map<ConstantTable::Key, std::weak_ptr<char>> added;
  for (const auto &[extent, key] : unknown)
    added[key] = places[extent];
  constantTable.add(added);
}

char *ConstantStore::addressOf(const Buffer &buffer) const {
  return places.empty() ? whole.data() + buffer.offset
                        : places.at({buffer.offset, byteSize(buffer)}).get();
}

} // namespace dagplan::runtime
