// A greedy placement solver. Choices spread along the traversals, first from
// the tensors whose spec is given and then from the heaviest task that is left.
// Each choice is then made again with all others known.

#include "dagplan/Solvers/Placement/Solve.h"

#include "Traffic.h"

#include <algorithm>
#include <cassert>
#include <deque>

namespace dagplan::placement {
namespace {

constexpr int refinements = 2;
/// A tensor or a task takes candidates from at most this many neighbours.
constexpr size_t maxModels = 8;
/// Placements whose remote bytes differ by this fraction move about as much,
/// and then balance decides.
constexpr double tolerance = 0.01;

template <typename T>
void addOnce(std::vector<T> &list, T item) {
  if (item != T() && std::ranges::find(list, item) == list.end())
    list.push_back(std::move(item));
}

class Solver {
public:
  explicit Solver(const Problem &problem)
      : tensors(problem.tensors), tasks(problem.tasks),
        devices(countPositions(problem.grid)), pageBytes(problem.pageBytes),
        candidates(problem.grid, pageBytes), uses(tensors.size()),
        placed(tensors.size()), shares(tasks.size()) {
    for (size_t task = 0; task < tasks.size(); ++task) {
      for (const Traversal &traversal : tasks[task].traversals)
        uses[traversal.tensor].traversals.emplace_back(task, &traversal);
      for (const Gather &gather : tasks[task].gathers)
        uses[gather.tensor].gathers.emplace_back(task, &gather);
    }
  }

  Solution run() {
    for (size_t tensor = 0; tensor < tensors.size(); ++tensor)
      if (tensors[tensor].asked)
        setPlacement(tensor, candidates.asked(tensors[tensor]));
      else if (!candidates.canSplit(tensors[tensor]))
        placed[tensor] = candidates.onOneDevice(tensors[tensor], 0);
    spread();
    for (size_t task : heaviestFirst())
      if (shares[task].empty()) {
        seed(task);
        spread();
      }
    placeAll();
    for (int round = 0; round < refinements; ++round) {
      for (size_t task = 0; task < tasks.size(); ++task)
        shares[task] = bestShares(task, true).first;
      placeAll();
    }
    evenOutOwners();
    assert(std::ranges::count(placed, nullptr) == 0 && "a tensor is unplaced");

    Solution solution;
    for (const Candidate *candidate : placed)
      solution.placements.push_back(candidate->placement);
    for (size_t task = 0; task < tasks.size(); ++task)
      solution.assignments.push_back(
          {shares[task], trafficOf(tasks[task], shares[task]).remoteBytes()});
    return solution;
  }

private:
  struct Uses {
    std::vector<std::pair<size_t, const Traversal *>> traversals;
    std::vector<std::pair<size_t, const Gather *>> gathers;
  };

  Traffic trafficOf(const Task &task, const Shares &choice) const {
    Traffic traffic(task, choice, devices, pageBytes);
    for (const Traversal &traversal : task.traversals)
      traffic.add(traversal, tensors[traversal.tensor],
                  placed[traversal.tensor]);
    for (const Gather &gather : task.gathers)
      traffic.add(gather, tensors[gather.tensor], placed[gather.tensor]);
    return traffic;
  }

  std::vector<size_t> heaviestFirst() const {
    std::vector<std::pair<double, size_t>> weights;
    for (size_t task = 0; task < tasks.size(); ++task)
      weights.emplace_back(
          -trafficOf(tasks[task], allOn(tasks[task], 0)).time(), task);
    std::ranges::sort(weights);
    std::vector<size_t> order;
    for (auto [weight, task] : weights)
      order.push_back(task);
    return order;
  }

  /// Returns the traversals of at least a quarter of the largest, which comes
  /// first. A small array then cannot draw a large task onto one device.
  std::vector<const Traversal *> majorTraversals(const Task &task) const {
    auto size = [&](const Traversal *traversal) {
      return tensors[traversal->tensor].bytes();
    };
    std::vector<const Traversal *> traversals;
    for (const Traversal &traversal : task.traversals)
      traversals.push_back(&traversal);
    std::ranges::sort(traversals, {}, [&](const Traversal *traversal) {
      return std::pair(-size(traversal), traversal);
    });
    while (!traversals.empty() &&
           size(traversals.back()) < size(traversals.front()) / 4)
      traversals.pop_back();
    return traversals;
  }

  /// Returns the best shares and their time. Shares that follow page boundaries
  /// suit only one tensor, so `byPages` is set only once all tensors are
  /// placed.
  std::pair<Shares, double> bestShares(size_t id, bool byPages) {
    const Task &task = tasks[id];
    std::vector<Shares> choices;
    addOnce(choices,
            task.isExternal ? allOn(task, 0) : candidates.evenShares(task));
    std::vector<std::pair<const Candidate *, int64_t>> models;
    for (const Traversal *traversal : majorTraversals(task)) {
      const Tensor &tensor = tensors[traversal->tensor];
      std::pair model{placed[traversal->tensor], traversal->slabBytes};
      if (task.isExternal || !model.first || models.size() == maxModels ||
          std::ranges::count(models, model) > 0)
        continue;
      models.push_back(model);
      addOnce(choices, Candidates::sharesByElements(task, *traversal, tensor,
                                                    *model.first));
      if (byPages || tensor.asked)
        addOnce(choices,
                candidates.sharesByPages(task, *traversal, *model.first));
    }

    std::pair<Shares, double> best;
    for (Shares &choice : choices)
      if (double time = trafficOf(task, choice).time();
          best.first.empty() || time < best.second)
        best = {std::move(choice), time};
    return best;
  }

  std::vector<const Candidate *> candidatesFor(size_t id) {
    const Tensor &tensor = tensors[id];
    std::vector<const Candidate *> choices;
    bool canSplit = candidates.canSplit(tensor);
    if (canSplit && !(uses[id].traversals.empty() && uses[id].gathers.empty()))
      choices = candidates.splits(tensor, !uses[id].gathers.empty());
    addOnce(choices, candidates.onOneDevice(tensor, 0));
    auto addOwnerOf = [&](size_t task) {
      if (shares[task].size() == 1)
        addOnce(choices,
                candidates.onOneDevice(tensor, shares[task].front().device));
    };
    for (auto [task, gather] : uses[id].gathers)
      addOwnerOf(task);
    size_t models = 0;
    for (auto [task, traversal] : uses[id].traversals) {
      addOwnerOf(task);
      if (!canSplit || shares[task].size() < 2 || ++models > maxModels)
        continue;
      auto stretch = int64_t(__int128_t(traversal->slabBytes) *
                             shares[task].front().endRow / tasks[task].rows);
      addOnce(choices,
              candidates.blockCyclic(tensor, traversal->slabBytes, stretch));
      auto sameShape = std::ranges::find_if(
          tasks[task].traversals, [&](const Traversal &to) {
            return to.tensor != id && placed[to.tensor] &&
                   !placed[to.tensor]->spec.empty() &&
                   tensors[to.tensor].shape == tensor.shape;
          });
      if (sameShape != tasks[task].traversals.end())
        addOnce(choices, candidates.like(tensor, *placed[sameShape->tensor]));
    }
    return choices;
  }

  /// Counts only the tasks whose shares are chosen.
  double remoteBytes(size_t id, const Candidate *choice) const {
    double bytes = 0;
    auto add = [&](const auto &accesses) {
      for (auto [task, access] : accesses)
        if (!shares[task].empty()) {
          Traffic traffic(tasks[task], shares[task], devices, pageBytes);
          traffic.add(*access, tensors[id], choice);
          bytes += double(traffic.remoteBytes());
        }
    };
    add(uses[id].traversals);
    add(uses[id].gathers);
    return bytes;
  }

  const Candidate *bestPlacement(size_t id) {
    std::pair<const Candidate *, double> best;
    for (const Candidate *choice : candidatesFor(id))
      if (double score = remoteBytes(id, choice) -
                         tolerance * choice->quality * double(choice->bytes);
          !best.first || score < best.second)
        best = {choice, score};
    return best.first;
  }

  void placeAll() {
    for (size_t tensor = 0; tensor < tensors.size(); ++tensor)
      if (!tensors[tensor].asked)
        placed[tensor] = bestPlacement(tensor);
  }

  /// A tensor with one owner that all devices use about alike goes to the
  /// emptiest, so that one device's memory and links do not carry them all.
  void evenOutOwners() {
    constexpr double growth = 1.25;
    std::vector<int64_t> held(devices);
    for (size_t id = 0; id < tensors.size(); ++id) {
      const Tensor &tensor = tensors[id];
      if (tensor.asked || !placed[id]->spec.empty() ||
          tensor.bytes() < pageBytes / 8)
        continue;
      const Candidate *other = candidates.onOneDevice(
          tensor, std::ranges::min_element(held) - held.begin());
      if (remoteBytes(id, placed[id]) > 0 &&
          remoteBytes(id, other) <= growth * remoteBytes(id, placed[id]))
        placed[id] = other;
      held[placed[id]->placement.runs.front().device] += tensor.bytes();
    }
  }

  void setPlacement(size_t tensor, const Candidate *choice) {
    placed[tensor] = choice;
    for (auto [task, traversal] : uses[tensor].traversals)
      if (!tasks[task].isExternal)
        waiting.push_back(task);
  }

  void spread() {
    for (; !waiting.empty(); waiting.pop_front()) {
      size_t task = waiting.front();
      if (!shares[task].empty())
        continue;
      shares[task] = bestShares(task, false).first;
      for (const Traversal &traversal : tasks[task].traversals)
        if (!placed[traversal.tensor])
          setPlacement(traversal.tensor, bestPlacement(traversal.tensor));
    }
  }

  /// Chooses a task's shares together with the split of its largest tensor.
  void seed(size_t task) {
    waiting.push_back(task);
    std::vector<const Traversal *> traversals = majorTraversals(tasks[task]);
    if (traversals.empty() || placed[traversals.front()->tensor])
      return;
    size_t tensor = traversals.front()->tensor;
    std::pair<const Candidate *, double> best;
    for (const Candidate *choice : candidates.splits(tensors[tensor], false)) {
      placed[tensor] = choice;
      if (double time = bestShares(task, false).second;
          !best.first || time < best.second)
        best = {choice, time};
    }
    if (best.first)
      setPlacement(tensor, best.first);
  }

  const std::vector<Tensor> &tensors;
  const std::vector<Task> &tasks;
  int64_t devices, pageBytes;
  Candidates candidates;
  std::vector<Uses> uses;
  /// An entry is null or empty until it is chosen.
  std::vector<const Candidate *> placed;
  std::vector<Shares> shares;
  /// Tasks that traverse a tensor that has just been placed.
  std::deque<size_t> waiting;
};

} // namespace

Solution solve(const Problem &problem) { return Solver(problem).run(); }

} // namespace dagplan::placement
