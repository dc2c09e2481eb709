#include "dispatch/batch_scheduler.hpp"

#include <utility>

namespace elasticurve::cuda {

int BatchScheduler::get_batch_size(Pipeline& pipeline, std::int64_t pair_count) {
  const std::size_t max_bytes = session_.get_max_batch_bytes();
  const auto fits = [&](int size) { return pipeline.get_workspace_bytes(size) <= max_bytes; };
  int size =
      int(std::min(pair_count, std::max<std::int64_t>(pipeline.get_preferred_batch_size(), 1)));
  // The lanes for each pair depend on the size, so the bytes are not quite linear in it.
  while (size > 0 && !fits(size)) size -= 1 + size / 16;
  return size;
}

bool BatchScheduler::try_run_group(Pipeline& pipeline, std::int64_t pair_count) {
  const std::int64_t max_size = get_batch_size(pipeline, pair_count);
  const std::int64_t required_size = std::min<std::int64_t>(
      {pair_count, session_.parameters.min_concurrent_pairs, pipeline.get_preferred_batch_size()});
  if (max_size == 0 || max_size * std::int64_t(batches_.size()) < required_size) return false;
  // Equal batches, so that the last is not left with a few pairs.
  const std::int64_t size =
      divide_rounding_up(pair_count, divide_rounding_up(pair_count, max_size));
  for (std::int64_t first = 0; first < pair_count; first += size) {
    const int count = int(std::min(size, pair_count - first)), index = acquire_stream();
    const Stream stream = session_.get_stream(index);
    char* workspace = session_.reserve_workspace(index, pipeline.get_workspace_bytes(count));
    batches_[index] = pipeline.launch_batch(first, count, workspace, stream);
    copy_to_host(session_.get_host_counters(index), batches_[index]->counters,
                 sizeof(BatchCounters), stream);
  }
  return true;
}

std::vector<CurvePair> BatchScheduler::finish() {
  for (int index = 0; index < int(batches_.size()); ++index) {
    if (!batches_[index]) continue;
    session_.wait_for_stream(session_.get_stream(index));
    collect_batch(index);
  }
  return std::move(deferred_);
}

int BatchScheduler::acquire_stream() {
  int index = 0;
  session_.wait_until([&] {
    for (index = 0; index < int(batches_.size()); ++index) {
      if (!batches_[index] || is_stream_idle(session_.get_stream(index))) return true;
    }
    return false;
  });
  if (batches_[index]) collect_batch(index);
  return index;
}

void BatchScheduler::collect_batch(int stream_index) {
  const PairBatch batch = *std::exchange(batches_[stream_index], std::nullopt);
  const BatchCounters counters = *session_.get_host_counters(stream_index);
  if (counters.deferred_count > 0) {
    const std::vector<CurvePair> pairs = session_.download(batch.deferred, counters.deferred_count,
                                                           session_.get_stream(stream_index));
    deferred_.insert(deferred_.end(), pairs.begin(), pairs.end());
  }
  session_.statistics.traced_pair_count += counters.traceback_count;
  session_.statistics.deferred_pair_count += counters.deferred_count;
  if (report_progress_) report_progress_(batch.count - counters.deferred_count);
}

}  // namespace elasticurve::cuda
