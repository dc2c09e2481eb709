// The k smallest distances so far in each row. The lower index wins ties, so the result does not
// depend on the insertion order. It is thread-safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "elasticurve/elasticurve.hpp"

namespace elasticurve::cpu {

class TopK {
 public:
  TopK(std::int64_t rows, int k) : k_(k), best_(rows * k, {HUGE_VAL, -1}), cutoffs_(rows) {
    for (auto& cutoff : cutoffs_) cutoff = HUGE_VAL;
  }

  double get_cutoff(std::int64_t row) const {
    return cutoffs_[row].load(std::memory_order_relaxed);
  }

  void insert(std::int64_t row, Neighbour next) {
    if (next.distance > get_cutoff(row)) return;
    const std::lock_guard lock(mutex_);
    Neighbour *first = &best_[row * k_], *last = first + k_;
    Neighbour* position = std::lower_bound(first, last, next);
    if (position == last || position->index == next.index) return;
    std::copy_backward(position, last - 1, last);
    *position = next;
    cutoffs_[row].store(last[-1].distance, std::memory_order_relaxed);
  }

  std::vector<Neighbour> release_results() { return std::move(best_); }

 private:
  const int k_;
  std::vector<Neighbour> best_;
  std::vector<std::atomic<double>> cutoffs_;
  std::mutex mutex_;
};

}  // namespace elasticurve::cpu
