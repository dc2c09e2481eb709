// Splits groups of pairs into batches that fit in memory, and keeps one in flight on each stream.
#pragma once

#include <optional>

#include "dispatch/pipeline.hpp"

namespace elasticurve::cuda {

class BatchScheduler {
 public:
  BatchScheduler(Session& session, const ProgressCallback& report_progress)
      : session_(session),
        report_progress_(report_progress),
        batches_(session.parameters.stream_count) {}

  // Queues every pair, or returns false if the tables of too few would fit in memory.
  bool try_run_group(Pipeline& pipeline, std::int64_t pair_count);

  // Waits for all batches, and returns the pairs that they left to the general kernel.
  std::vector<CurvePair> finish();

 private:
  int get_batch_size(Pipeline& pipeline, std::int64_t pair_count);
  int acquire_stream();
  void collect_batch(int stream_index);

  Session& session_;
  const ProgressCallback& report_progress_;
  std::vector<std::optional<PairBatch>> batches_;  // By stream.
  std::vector<CurvePair> deferred_;
};

}  // namespace elasticurve::cuda
