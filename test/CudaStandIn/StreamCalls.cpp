// The driver's calls for streams and events, inside and outside of captures.

#include "Calls.h"
#include "Streams.h"

namespace standin {

void Stream::enqueue(Operation operation, uint64_t event) {
  if (!capture) {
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
  *handle = machine().add<StreamHandle>(std::make_shared<Stream>(),
                                        machine().current());
}

void streamDestroy(StreamHandle handle) {
  auto stream = machine().get<Stream>(handle);
  if (stream->capture)
    stream->capture->isInvalid = true;
  machine().objects.erase(stream->id);
}

void streamSynchronize(StreamHandle handle) {
  auto stream = machine().get<Stream>(handle);
  stream->requireNoCapture();
  machine().scheduler.wait(stream->works);
}

void streamQuery(StreamHandle handle) {
  auto stream = machine().get<Stream>(handle);
  stream->requireNoCapture();
  require(machine().scheduler.poll(stream->works), Code::NotReady);
}

void streamWaitEvent(StreamHandle streamHandle, EventHandle eventHandle,
                     unsigned flags) {
  auto stream = machine().get<Stream>(streamHandle);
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
  auto stream = machine().get<Stream>(streamHandle);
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
