// A validated collection of curves, and their prepared form.
#pragma once

#include <memory>

#include "alignment/landmarks/split_curve.hpp"
#include "alignment/parameters.hpp"
#include "elasticurve/elasticurve.hpp"
#include "validation/checks.hpp"

namespace elasticurve::cpu {

class PreparedCollection {
 public:
  // Validates the curves. Error messages name them `argument`, with an index if `indexed`.
  PreparedCollection(std::span<const Curve> curves, const char* argument, bool indexed = true);

  // Checks that each curve here can be compared with each of `others`.
  void check_against(const PreparedCollection& others, const Options& options) const;

  void prepare(const Options& options, int workers, const Monitor& monitor);

  // Prepares curves with landmarks for get_split_curve.
  void split_curves(const Options& options, int workers, const Monitor& monitor);

  bool has_landmarks() const { return size() > 0 && curves_.front().landmark_count > 0; }
  const core::SplitCurve& get_split_curve(std::size_t index) const { return split_[index]; }
  const core::PreparedCurve& operator[](std::size_t index) const { return prepared_[index]; }
  std::int64_t size() const { return std::int64_t(curves_.size()); }
  int get_dim() const { return curves_.front().dim; }

 private:
  CurveLabel get_label(std::ptrdiff_t index) const { return {argument_, indexed_ ? index : -1}; }

  std::span<const Curve> curves_;
  const char* argument_;
  bool indexed_;
  int max_point_count_ = 0, second_max_point_count_ = 0;
  std::unique_ptr<double[]> storage_;
  std::vector<core::PreparedCurve> prepared_;
  std::vector<core::SplitCurve> split_;
};

}  // namespace elasticurve::cpu
