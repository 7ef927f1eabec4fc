// Says for each kind of action which buffers it reads and writes.

#include "dagplan/Format/Accesses.h"

#include <algorithm>

namespace dagplan::format {
namespace {

struct AccessLister {
  void read(BufferId id) const { visit(id, false, 0); }
  void write(BufferId id) const { visit(id, true, 0); }

  void operator()(const Group &group) const {
    for (int64_t k = 0; group.tiles > 0 && k < std::ssize(group.launches);
         ++k) {
      for (BufferId id : group.launches[k].reads)
        visit(id, false, k);
      for (BufferId id : group.launches[k].writes)
        visit(id, true, k);
    }
  }

  void operator()(const Copy &copy) const {
    read(copy.from);
    write(copy.to);
  }

  void operator()(const Update &update) const {
    for (BufferId id : {update.array, update.rows, update.start})
      read(id);
    write(update.array);
  }

  void operator()(const Check &check) const { read(check.failed); }

  void operator()(const EarlyTiles &early) const {
    read(early.zeros);
    forEachAccess(rank, rank.actions[early.group],
                  [&](BufferId id, bool writes, int64_t) {
                    if (rank.buffers[id].space != Space::Tile &&
                        !std::ranges::count(early.withheld, id))
                      visit(id, writes, 0);
                  });
  }

  void operator()(const Start &start) const {
    const Message &message = rank.messages[start.message];
    for (const MessagePart &part : message.parts) {
      if (message.direction == Direction::Receive)
        write(part.staged);
      else if (transferOf(rank, part).staging.fill == Fill::Copy)
        (*this)(Copy{part.array, part.staged});
      else
        read(part.staged);
    }
  }

  void operator()(const Wait &wait) const {
    const Message &message = rank.messages[wait.message];
    for (const MessagePart &part : message.parts) {
      read(part.staged);
      if (message.direction == Direction::Receive)
        write(part.array);
    }
  }

  const RankPlan &rank;
  const AccessVisitor &visit;
};

} // namespace

void forEachAccess(const RankPlan &rank, const Action &action,
                   const AccessVisitor &visit) {
  std::visit(AccessLister{rank, visit}, action);
}

} // namespace dagplan::format
