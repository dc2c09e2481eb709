// The staged kernels for one group of pairs: their order, launch shapes and workspace.
#pragma once

#include "dispatch/pair_groups.hpp"

namespace elasticurve::cuda {

// What all the pairs of a call have in common.
struct Problem {
  Options options;
  int dim;
  Output output;

  int get_srv_dim() const { return dim + (options.penalty > 0); }
};

class Pipeline {
 public:
  Pipeline(Session& session, const Problem& problem, const PairGroup& group)
      : session_(session), parameters_(session.parameters), problem_(problem), group_(group) {}
  virtual ~Pipeline() = default;

  // The batch size that keeps the GPU busy, if memory allows it.
  virtual std::int64_t get_preferred_batch_size() const = 0;
  std::size_t get_workspace_bytes(int batch_size);

  // Queues the stages for `count` of the group's pairs from `first` on.
  PairBatch launch_batch(std::int64_t first, int count, char* workspace, Stream stream);

 protected:
  // Adds the solver's arrays for batch_.count pairs, and keeps their addresses for launch_stages.
  virtual void lay_out_tables(WorkspaceLayout& layout) = 0;
  virtual void launch_stages(Stream stream) = 0;
  // What the traceback of one pair needs besides its path.
  virtual std::size_t get_traceback_bytes() const = 0;

  template <class Tables>
  void launch_traceback(const Tables& tables, Stream stream) {
    using Task = TracebackTask<Tables>;
    session_.launch(Task{batch_, tables, problem_.options, problem_.dim, scratch_, scratch_bytes_},
                    {std::min(batch_.count, session_.get_resident_warp_count<Task>())}, stream);
  }

  int get_warp_count(int lanes_per_pair) const {
    return divide_rounding_up(batch_.count, kWarpLanes / lanes_per_pair);
  }

  Session& session_;
  const LaunchParameters& parameters_;
  const Problem& problem_;
  const PairGroup group_;
  PairBatch batch_{};

 private:
  std::size_t lay_out_workspace(std::int64_t first, int count, char* memory);

  char* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
};

// Null if no staged kernel takes these options or sizes.
std::unique_ptr<Pipeline> select_pipeline(Session& session, const Problem& problem,
                                          const PairGroup& group);

}  // namespace elasticurve::cuda
