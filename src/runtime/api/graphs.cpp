// Entry points that capture and replay graphs.
#include "acl/acl.h"
#include "base/boundary.h"
#include "runtime/capture.h"
#include "runtime/context.h"
#include "runtime/graph.h"

using namespace foothill;

namespace {

void check_mode(int mode) {
  if (mode < ACL_MODEL_RI_CAPTURE_MODE_GLOBAL || mode > ACL_MODEL_RI_CAPTURE_MODE_RELAXED) {
    fail(ACL_ERROR_INVALID_PARAM,
         "mode is {}; pass an aclmdlRICaptureMode such as ACL_MODEL_RI_CAPTURE_MODE_GLOBAL", mode);
  }
}

}  // namespace

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  return guarded(__func__, [&] {
    check_mode(enum_value(mode));
    begin_capture(*find_stream(stream), mode);
  });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  return guarded(__func__, [&] {
    aclmdlRI& result = required("modelRI", modelRI);
    result = end_capture(*find_stream(stream));
  });
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status,
                                aclmdlRI* modelRI) {
  return guarded(__func__, [&] {
    aclmdlRICaptureStatus& result = required("status", status);
    aclmdlRI graph = graph_in_capture(*find_stream(stream));
    result =
        graph != nullptr ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (modelRI != nullptr) *modelRI = graph;
  });
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
  return guarded(__func__, [&] {
    check_mode(enum_value(required("mode", mode)));
    *mode = exchange_capture_mode(*mode);
  });
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream) {
  return guarded(__func__, [&] { begin_task_group(*find_stream(stream)); });
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* handle) {
  return guarded(__func__, [&] {
    aclrtTaskGrp& result = required("handle", handle);
    result = end_task_group(*find_stream(stream));
  });
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp handle) {
  return guarded(__func__, [&] { begin_task_update(*find_stream(stream), handle); });
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream) {
  return guarded(__func__, [&] { end_task_update(*find_stream(stream)); });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return guarded(__func__, [&] {
    const std::shared_ptr<Graph> graph = find_graph(modelRI);
    const std::shared_ptr<Stream> target = find_stream(stream);
    require_not_capturing(*target, ACL_ERROR_RT_STREAM_CAPTURED, "replay one");
    graph->replay(*target);
  });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return guarded(__func__, [&] { destroy_graph(modelRI); });
}
