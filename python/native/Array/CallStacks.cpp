// Keeps all call stacks in one tree, in which a stack is its innermost frame
// and the stack of its caller.

#include "CallStacks.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>
#include <unordered_map>

namespace nb = nanobind;

namespace dagplan::python {
namespace {

using RawFrame = std::pair<PyObject *, int>;
/// Python sees a frame as its function's number and its offset, because a code
/// object is slow to hash.
using Frame = std::pair<uint32_t, int>;

struct Stack {
  uint32_t caller = 0;
  Frame frame;

  auto operator<=>(const Stack &) const = default;
};

bool nodesRecordStacks = false;

/// These references are never dropped, so no address is reused.
std::vector<PyObject *> codes;
std::unordered_map<PyObject *, uint32_t> numbersOfCodes;
/// Stack 0 is the empty one.
std::vector<Stack> stacks(1);
std::map<Stack, uint32_t> numbersOfStacks;

Frame toFrame(RawFrame raw) {
  auto [known, isNew] = numbersOfCodes.try_emplace(raw.first, codes.size());
  if (isNew) {
    Py_INCREF(raw.first);
    codes.push_back(raw.first);
  }
  return {known->second, raw.second};
}

/// The outermost frame comes first.
std::vector<RawFrame> listFrames(PyFrameObject *innermost) {
  std::vector<RawFrame> frames;
  frames.reserve(64);
  walkFrames(innermost, [&](PyObject *code, nb::handle frame) {
    frames.emplace_back(code, offsetOf(frame));
    return false;
  });
  std::ranges::reverse(frames);
  return frames;
}

uint32_t currentStack() {
  // Successive calls share most of their frames, which need no look-up.
  static std::vector<RawFrame> previous;
  static std::vector<uint32_t> numbers{0};
  std::vector<RawFrame> frames = listFrames(PyEval_GetFrame());
  size_t shared = std::ranges::mismatch(frames, previous).in1 - frames.begin();
  numbers.resize(shared + 1);
  for (size_t k = shared; k < frames.size(); ++k) {
    Stack stack{numbers.back(), toFrame(frames[k])};
    auto [known, isNew] = numbersOfStacks.try_emplace(stack, stacks.size());
    if (isNew)
      stacks.push_back(stack);
    numbers.push_back(known->second);
  }
  previous = std::move(frames);
  return numbers.back();
}

std::vector<Frame> framesOf(uint32_t stack) {
  std::vector<Frame> frames;
  for (; stack != 0; stack = stacks[stack].caller)
    frames.push_back(stacks.at(stack).frame);
  std::ranges::reverse(frames);
  return frames;
}

/// In Python 3.11, making a frame's object can start a garbage collection. Its
/// finalizers let other threads run, whose frames are then freed under the
/// reader, or which wait for a lock that `sys._current_frames` holds.
class WithoutCollection {
public:
  WithoutCollection() = default;
  WithoutCollection(const WithoutCollection &) = delete;
  WithoutCollection &operator=(const WithoutCollection &) = delete;
  ~WithoutCollection() {
    if (wasEnabled)
      PyGC_Enable();
  }

private:
  bool wasEnabled = PyGC_Disable() != 0;
};

/// Sleeps, and returns the frames of each of `threads` and whether the GIL was
/// free when the sleep ended. If it was not, a thread was in Python then,
/// wherever it has got to since. No Python code runs while a frame is held,
/// since holding one keeps its arrays alive, which would change what an
/// evaluation keeps.
std::pair<std::vector<std::vector<Frame>>, bool>
sampleThreads(const nb::list &threads, double seconds) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds uncontendedLock(20);
  Clock::time_point awake;
  {
    nb::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
    awake = Clock::now();
  }
  bool wasFree = Clock::now() - awake < uncontendedLock;
  WithoutCollection withoutCollection;
  nb::object ofThreads = nb::module_::import_("sys").attr("_current_frames")();
  std::vector<std::vector<Frame>> samples;
  for (nb::handle thread : threads) {
    std::vector<Frame> &frames = samples.emplace_back();
    nb::object innermost = ofThreads.attr("get")(thread);
    if (!innermost.is_none())
      for (RawFrame raw :
           listFrames(reinterpret_cast<PyFrameObject *>(innermost.ptr())))
        frames.push_back(toFrame(raw));
  }
  return {samples, wasFree};
}

} // namespace

// Python's stable ABI offers these facts only as attributes.
int offsetOf(nb::handle frame) {
  static nb::handle name = PyUnicode_InternFromString("f_lasti");
  return nb::cast<int>(nb::getattr(frame, name));
}

nb::object callerOf(nb::handle frame) {
  static nb::handle name = PyUnicode_InternFromString("f_back");
  return nb::getattr(frame, name);
}

int lineOf(PyObject *code, int offset) {
  // Each table gives the line of a range of offsets, by the range's end.
  static std::unordered_map<PyObject *, std::map<int, int>> tables;
  // A frame that has not yet started has the offset -1.
  if (offset < 0)
    return nb::cast<int>(nb::handle(code).attr("co_firstlineno"));
  if (!tables.contains(code)) {
    std::map<int, int> lines;
    for (nb::handle range : nb::handle(code).attr("co_lines")())
      lines.try_emplace(nb::cast<int>(range[1]),
                        range[2].is_none() ? -1 : nb::cast<int>(range[2]));
    tables.try_emplace(code, std::move(lines));
  }
  const std::map<int, int> &lines = tables.at(code);
  auto range = lines.upper_bound(offset);
  return range == lines.end() ? -1 : range->second;
}

uint32_t stackForNode() { return nodesRecordStacks ? currentStack() : 0; }

void bindCallStacks(nb::module_ &module) {
  module.def("record_stacks", [] { nodesRecordStacks = true; });
  module.def("current_stack", currentStack);
  module.def("frames_of", framesOf);
  module.def("split_stack", [](uint32_t stack) {
    return std::pair(stacks.at(stack).caller, stacks.at(stack).frame);
  });
  module.def("sample_threads", sampleThreads);
  module.def("code_and_line", [](uint32_t function, int offset) {
    PyObject *code = codes.at(function);
    return nb::make_tuple(nb::handle(code), lineOf(code, offset));
  });
}

} // namespace dagplan::python
