// Answers the caps queries of a pad, and explains caps that it refuses.
#pragma once

#include <functional>
#include <mutex>

#include "gst/base/operation.hpp"

namespace gstcl {

// A caps query travels the whole chain, and every element sends several. So each pad queries its
// peers without a filter, and keeps its last answer: an unchanged chain then compares pointers.
// It is thread safe.
class CapsCache {
 public:
  // Calls `compute` unless `peer_caps` and `operation` are those of the last call.
  Ref<GstCaps> get_caps(const Ref<GstCaps>& peer_caps, const OperationRef& operation,
                        const std::function<Ref<GstCaps>()>& compute);

 private:
  std::mutex mutex_;
  Ref<GstCaps> peer_caps_;
  std::weak_ptr<const Operation> operation_;
  Ref<GstCaps> result_;
};

// Answers with the subset of `possible` that the query's filter allows. The order is the filter's
// if `follows_filter_order`, and else that of `possible`.
void answer_caps_query(GstQuery* query, GstCaps* possible, bool follows_filter_order);

// Removes multiview-mode=separated, whose buffers hold more than one frame.
Ref<GstCaps> remove_separated_views(Ref<GstCaps> caps);

// If `query` is an accept-caps query that the sink pad has refused, posts a warning with the cause.
// It is no error, since upstream can try other caps.
void explain_refused_caps(GstPad* sink, GstQuery* query);

// Posts a warning if the caps of the peer of `source` allow only sizes beyond the limit.
void explain_refused_size(GstPad* source, GstCaps* peer_caps);

}  // namespace gstcl
