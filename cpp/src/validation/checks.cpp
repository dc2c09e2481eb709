#include "validation/checks.hpp"

#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "geometry/polyline.hpp"

namespace elasticurve::cpu {
namespace {

using std::to_string;

// Each pair decomposes a matrix of this dimension many times.
constexpr int kMaxRotationDim = 512;
// A dense layer stores 12 bytes per pair of knots, and the knot count is up to twice this.
constexpr int kMaxDensePointCount = 2048;
// Keeps every index into a path within the range of int.
constexpr int kMaxPointCount = 100'000'000;
constexpr int kMaxEffort = 100, kMaxLayerCount = 100, kMaxStepCount = 1'000'000;
constexpr int kMaxLearningRate = 1'000'000;

std::string format_number(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.15g", value);
  return text;
}

// With thousands separators. `count` is not negative.
std::string format_count(int count) {
  std::string text = to_string(count);
  for (int index = int(text.size()) - 3; index > 0; index -= 3) text.insert(index, 1, ',');
  return text;
}

[[noreturn]] void throw_invalid_argument(CurveLabel label, const std::string& message) {
  throw std::invalid_argument(label.to_string() + " " + message);
}

void check_parameter(bool is_valid, const char* name, const char* requirement, double value) {
  if (is_valid) return;
  throw_invalid_argument({name},
                         std::string("must be ") + requirement + ", got " + format_number(value));
}

void check_range(const char* name, double value, int minimum, int maximum) {
  if (value >= minimum && value <= maximum) return;
  const std::string range = "from " + format_count(minimum) + " to " + format_count(maximum);
  check_parameter(false, name, range.c_str(), value);
}

[[noreturn]] void throw_invalid_coordinate(double value, int sample, CurveLabel label) {
  const std::string location = " at sample " + to_string(sample);
  if (std::isnan(value)) throw_invalid_argument(label, "has a NaN" + location);
  if (std::isinf(value)) throw_invalid_argument(label, "has an infinite value" + location);
  throw_invalid_argument(label,
                         "has a value beyond 1e150" + location + ": " + format_number(value));
}

void check_shape(Curve curve, CurveLabel label) {
  if (curve.count < 2)
    throw_invalid_argument(label, "needs at least 2 points, but has " + to_string(curve.count));
  if (curve.count > kMaxPointCount) {
    throw_invalid_argument(label, "has " + format_count(curve.count) +
                                      " points, but the limit is " + format_count(kMaxPointCount) +
                                      "; resample it");
  }
  if (curve.dim < 1)
    throw_invalid_argument(label, "has no coordinates: its dimension is " + to_string(curve.dim));
}

void check_times(Curve curve, CurveLabel label) {
  for (int sample = 0; sample < curve.count; ++sample) {
    const double time = curve.times[sample];
    if (!core::is_in_range(time)) {
      throw_invalid_argument(label, "has a time that is not finite, or beyond 1e150, at sample " +
                                        to_string(sample) + ": " + format_number(time));
    }
    if (sample > 0 && time <= curve.times[sample - 1]) {
      throw_invalid_argument(label, "has times that do not increase at sample " +
                                        to_string(sample) + ": " + format_number(time) +
                                        " follows " + format_number(curve.times[sample - 1]));
    }
  }
}

// Rejects a curve that is not constant, but whose every edge would count as zero.
void check_extent(Curve curve, CurveLabel label) {
  double extent = 0;
  for (std::size_t k = curve.dim; k < std::size_t(curve.count) * curve.dim; ++k) {
    extent = std::max(extent, std::fabs(curve.points[k] - curve.points[k - curve.dim]));
    if (extent > core::kMinEdgeExtent) return;
  }
  if (extent == 0) return;
  throw_invalid_argument(label, "has no edge longer than " + format_number(extent) +
                                    ", below the limit of 1e-300; rescale it");
}

// The names are those of the Python interface.
void check_training(const Training& training) {
  check_range("layers", training.layers, 1, kMaxLayerCount);
  check_range("steps", training.steps, 0, kMaxStepCount);
  check_range("learning_rate", training.rate, 0, kMaxLearningRate);
  check_parameter(training.scale > 0 && training.scale < 1, "h", "in (0, 1)", training.scale);
  check_parameter(training.tolerance >= 0, "tolerance", "at least 0", training.tolerance);
}

void check_partial_options(const Options& options) {
  check_range("min_coverage", options.min_coverage, 0, 1);
  if (!options.partial) {
    check_parameter(options.min_coverage == 0, "min_coverage", "0 unless partial=True",
                    options.min_coverage);
    return;
  }
  check_parameter(options.penalty == 0, "penalty", "0 with partial=True", options.penalty);
  if (options.method != Method::exact)
    throw std::invalid_argument("partial=True needs method=\"exact\"");
}

}  // namespace

std::string CurveLabel::to_string() const {
  return index < 0 ? argument
                   : std::string(argument).append("[").append(std::to_string(index)).append("]");
}

void throw_zero_length_error(CurveLabel label) {
  throw_invalid_argument(
      label, "has no length, since all its points are equal, so its scale cannot be ignored");
}

void check_has_length(Curve curve, CurveLabel label) {
  if (!curve.points) return;
  for (std::size_t k = curve.dim; k < std::size_t(curve.count) * curve.dim; ++k) {
    if (std::fabs(curve.points[k] - curve.points[k - curve.dim]) > core::kMinEdgeExtent) return;
  }
  throw_zero_length_error(label);
}

void check_curve(Curve curve, CurveLabel label) {
  check_shape(curve, label);
  if (curve.times) check_times(curve, label);
  const std::int64_t index = curve.points ? core::find_out_of_range_value(curve) : -1;
  if (index >= 0) throw_invalid_coordinate(curve.points[index], int(index / curve.dim), label);
  if (curve.points) check_extent(curve, label);
}

void check_dimension(int dim, CurveLabel label, int expected, CurveLabel source) {
  if (dim == expected) return;
  throw_invalid_argument(label, "has dimension " + to_string(dim) + ", but " + source.to_string() +
                                    " has dimension " + to_string(expected) +
                                    "; curves are arrays of shape (points, dimension)");
}

void check_options(const Options& options, int dim) {
  check_training(options.training);
  check_parameter(options.penalty >= 0 && core::is_in_range(options.penalty), "penalty",
                  "from 0 to 1e150", options.penalty);
  check_partial_options(options);
  check_range("effort", options.effort, 1, kMaxEffort);
  check_parameter(
      options.tolerance == kAutoTolerance || (options.tolerance >= 0 && options.tolerance <= 1),
      "tolerance", "a relative gap from 0 to 1", options.tolerance);
  check_range("neighbourhood", options.neighbourhood, 1, kMaxNeighbourhood);
  check_parameter(options.band > 0 && options.band <= 1, "band",
                  "a fraction of the edge count in (0, 1]", options.band);
  if (options.ignore_reflection && !options.ignore_rotation && dim != 1) {
    throw std::invalid_argument(
        "ignoring \"reflection\" needs \"rotation\" too, except in dimension 1; got dimension " +
        to_string(dim));
  }
  if (options.ignore_rotation && dim > kMaxRotationDim) {
    throw std::invalid_argument("\"rotation\" can be ignored in at most " +
                                format_count(kMaxRotationDim) + " dimensions, got " +
                                format_count(dim) + "; project the curves to fewer");
  }
}

void check_neighbour_count(int k, std::int64_t candidate_count) {
  if (k >= 1 && k <= candidate_count) return;
  throw std::invalid_argument("k is " + to_string(k) + ", but each curve has " +
                              to_string(std::max<std::int64_t>(candidate_count, 0)) +
                              " candidate neighbours");
}

std::size_t get_paired_count(std::size_t curve_count, std::size_t other_count) {
  if (curve_count == other_count || other_count == 1) return curve_count;
  if (curve_count == 1) return other_count;
  throw std::invalid_argument(
      "curves and others must have equal lengths, or one of them length 1, got " +
      to_string(curve_count) + " and " + to_string(other_count));
}

void check_grid_size(int point_count_a, int point_count_b, const Options& options) {
  if (options.method == Method::resnet) {
    const int point_count = std::max(point_count_a, point_count_b);
    if (options.training.layer == Layer::pointwise || point_count <= kMaxDensePointCount) return;
    throw std::invalid_argument(
        "dense layers accept curves of at most " + format_count(kMaxDensePointCount) +
        " points, got " + format_count(point_count) + "; resample them, or use pointwise layers");
  }
  if (options.method == Method::none && !options.closed) return;
  const double band_fraction = options.method == Method::dp ? std::min(1., 2 * options.band) : 1;
  // Without warping, closed curves evaluate one start per point of either, each over all points.
  const double mean_count = (double(point_count_a) + point_count_b) / 2;
  const double cell_count = options.method == Method::none
                                ? mean_count * mean_count
                                : band_fraction * point_count_a * point_count_b;
  if (cell_count <= kMaxCells) return;
  // Rounded down to a power of ten, with a margin so that it is accepted.
  const double max_band =
      std::pow(10, std::floor(std::log10(0.49 * kMaxCells / point_count_a / point_count_b)));
  const std::string band = format_number(std::min(max_band, 0.01));
  throw std::invalid_argument(
      "curves of " + to_string(point_count_a) + " and " + to_string(point_count_b) +
      " points exceed the limit of 32,768 x 32,768 grid cells; resample them to fewer points, "
      "or use method=\"resnet\", or the DP with a narrow band, as in method=DP(band=" +
      band + ")");
}

}  // namespace elasticurve::cpu
