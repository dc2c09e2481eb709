// Input validation. Errors name the argument, the curve, the sample and the invalid value.
#pragma once

#include <span>
#include <string>

#include "elasticurve/options.hpp"

namespace elasticurve::cpu {

// A curve's name in an error message: "a", or "curves[3]". Formatted only when an error occurs.
struct CurveLabel {
  const char* argument;
  std::ptrdiff_t index = -1;

  std::string to_string() const;
};

// Null `points` denotes a curve in GPU memory, whose values are validated there.
void check_curve(Curve curve, CurveLabel label);
void check_dimension(int dim, CurveLabel label, int expected, CurveLabel source);
void check_options(const Options& options, int dim);
void check_grid_size(int point_count_a, int point_count_b, const Options& options);
void check_neighbour_count(int k, std::int64_t candidate_count);

// The number of elementwise pairs of two collections; one of size 1 is broadcast.
std::size_t get_paired_count(std::size_t curve_count, std::size_t other_count);

[[noreturn]] void throw_zero_length_error(CurveLabel label);
// Accepts null `points`.
void check_has_length(Curve curve, CurveLabel label);

}  // namespace elasticurve::cpu
