// The driver's calls for streams and events, inside and outside of captures.

#include "Calls.h"
#include "Streams.h"

#include <algorithm>

namespace standin {

std::shared_ptr<Stream> streamOf(StreamHandle handle) {
  auto number = std::bit_cast<uint64_t>(handle);
  if (number > 2)
    return machine().get<Stream>(handle);
  int device = machine().current();
  auto &stream = machine().devices[device].defaultStreams[number == 2];
  if (!stream) {
    stream = std::make_shared<Stream>();
    stream->id = ++machine().lastId;
    stream->device = device;
    stream->isBlocking = true;
  }
  return stream;
}

/// Makes the legacy default stream follow all blocking streams of its context,
/// and each of those follow it.
static void followImplicitly(Stream &stream) {
  auto &[legacy, perThread] = machine().devices[stream.device].defaultStreams;
  auto follow = [&](const Stream *other) {
    if (other && other != &stream && other->isBlocking &&
        other->device == stream.device)
      std::ranges::copy(other->works, std::back_inserter(stream.works));
  };
  if (stream.isBlocking)
    follow(legacy.get());
  if (&stream != legacy.get())
    return;
  follow(perThread.get());
  for (const auto &[id, object] : machine().objects)
    follow(dynamic_cast<Stream *>(object.get()));
}

void Stream::enqueue(Operation operation, uint64_t event) {
  if (!capture) {
    followImplicitly(*this);
    works = {machine().scheduler.submit(std::move(operation), device, id,
                                        std::move(works))};
    return;
  }
  require(!capture->isInvalid, Code::CaptureInvalidated);
  capture->nodes.push_back({std::move(operation), device, id, nodes, event});
  nodes = {capture->nodes.size() - 1};
}

void Stream::requireInCapture(bool rule, Code code, const char *reason) const {
  if (!rule && capture)
    capture->isInvalid = true;
  require(rule, code, reason);
}

void Stream::requireNoCapture() const {
  requireInCapture(!capture, Code::CaptureUnsupported,
                   "not allowed while the stream is captured");
}

namespace calls {

static std::shared_ptr<Event> uncapturedEvent(EventHandle handle) {
  auto event = machine().get<Event>(handle);
  require(!event->capture, Code::CapturedEvent,
          "the event was last recorded in a capture");
  return event;
}

void streamCreate(StreamHandle *handle, unsigned flags) {
  require(flags <= streamNonBlocking, Code::InvalidValue, "bad flags");
  auto stream = std::make_shared<Stream>();
  stream->isBlocking = flags == streamBlocking;
  *handle = machine().add<StreamHandle>(stream, machine().current());
}

void streamDestroy(StreamHandle handle) {
  auto stream = streamOf(handle);
  if (stream->capture)
    stream->capture->isInvalid = true;
  machine().objects.erase(stream->id);
}

void streamSynchronize(StreamHandle handle) {
  auto stream = streamOf(handle);
  stream->requireNoCapture();
  machine().scheduler.wait(stream->works);
}

void streamQuery(StreamHandle handle) {
  auto stream = streamOf(handle);
  stream->requireNoCapture();
  require(machine().scheduler.poll(stream->works), Code::NotReady);
}

void streamWaitEvent(StreamHandle streamHandle, EventHandle eventHandle,
                     unsigned flags) {
  auto stream = streamOf(streamHandle);
  auto event = machine().get<Event>(eventHandle);
  require(flags == 0, Code::NotSupported, "the stand-in knows no such flag");
  if (!event->capture) {
    stream->requireInCapture(!stream->capture || event->works.empty(),
                             Code::CaptureIsolation,
                             "a captured stream waits for uncaptured work");
    stream->works.insert(stream->works.end(), event->works.begin(),
                         event->works.end());
    return;
  }
  stream->requireInCapture(event->capture->isOpen, Code::CapturedEvent,
                           "the event belongs to a capture that has ended");
  stream->requireInCapture(!stream->capture ||
                               stream->capture == event->capture,
                           Code::CaptureMerge, "two captures would merge");
  stream->capture = event->capture;
  stream->nodes.insert(event->nodes.begin(), event->nodes.end());
}

void eventCreate(EventHandle *handle, unsigned flags) {
  require(flags < 4, Code::InvalidValue, "bad flags");
  auto event = std::make_shared<Event>();
  event->hasTiming = !(flags & eventDisableTiming);
  *handle = machine().add<EventHandle>(event, machine().current());
}

void eventDestroy(EventHandle handle) {
  machine().objects.erase(machine().get<Event>(handle)->id);
}

void eventRecord(EventHandle eventHandle, StreamHandle streamHandle,
                 unsigned flags) {
  auto stream = streamOf(streamHandle);
  auto event = machine().get<Event>(eventHandle);
  stream->requireInCapture(event->device == stream->device, Code::InvalidHandle,
                           "the event and the stream are of two contexts");
  if (flags & eventRecordExternal) {
    require(stream->capture != nullptr, Code::IllegalState,
            "an external record outside a capture");
    stream->enqueue({}, event->id);
    return;
  }
  if (!stream->capture)
    stream->enqueue({});
  static_cast<Position &>(*event) = *stream;
}

void eventQuery(EventHandle handle) {
  require(machine().scheduler.poll(uncapturedEvent(handle)->works),
          Code::NotReady);
}

void eventSynchronize(EventHandle handle) {
  machine().scheduler.wait(uncapturedEvent(handle)->works);
}

void eventElapsedTime(float *milliseconds, EventHandle start, EventHandle end) {
  auto first = uncapturedEvent(start), second = uncapturedEvent(end);
  require(first->device == second->device, Code::InvalidHandle,
          "the events are of two contexts");
  for (const auto &event : {first, second}) {
    require(event->hasTiming && !event->works.empty(), Code::InvalidHandle,
            "the event has no timing, or was never recorded");
    require(event->works[0]->isDone, Code::NotReady);
  }
  *milliseconds = int64_t(second->works[0]->time - first->works[0]->time) / 1e3;
}

} // namespace calls
} // namespace standin
