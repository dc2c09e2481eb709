#include "validation/landmark_checks.hpp"

#include <stdexcept>

#include "geometry/polyline.hpp"

namespace elasticurve::cpu {

using std::to_string;

void check_landmarks(Curve curve, bool closed, CurveLabel label) {
  const auto throw_error = [&](int k, const std::string& requirement) {
    throw std::invalid_argument("landmarks of " + label.to_string() + " must " + requirement +
                                ", but landmarks[" + to_string(k) + "] is " +
                                to_string(curve.landmarks[k]));
  };
  const int* landmarks = curve.landmarks;
  for (int k = 0; k < curve.landmark_count; ++k) {
    if (landmarks[k] < 0 || landmarks[k] >= curve.count)
      throw_error(k, "be point indices from 0 to " + to_string(curve.count - 1));
    if (!closed && k > 0 && landmarks[k] <= landmarks[k - 1])
      throw_error(k, "strictly increase on an open curve");
  }
  if (!closed) return;
  const int period = core::Polyline<double>(curve, true).get_edge_count();
  const auto get_offset = [&](int k) { return (landmarks[k] - landmarks[0] + period) % period; };
  for (int k = 1; k < curve.landmark_count; ++k) {
    if (get_offset(k) == 0 || get_offset(k) == get_offset(k - 1))
      throw_error(k, "be distinct vertices");
    if (k > 2 && (get_offset(k) > get_offset(k - 1)) != (get_offset(2) > get_offset(1)))
      throw_error(k, "be in cyclic order on a closed curve");
  }
}

void throw_landmark_count_error(Curve curve, CurveLabel label, Curve other,
                                CurveLabel other_label) {
  throw std::invalid_argument(label.to_string() + " has " + to_string(curve.landmark_count) +
                              " landmarks, but " + other_label.to_string() + " has " +
                              to_string(other.landmark_count) +
                              "; all the curves of a call need the same number of landmarks");
}

void check_landmark_options(const Options& options) {
  if (options.method == Method::resnet) {
    throw std::invalid_argument(
        "landmarks are not supported by method=\"resnet\"; use \"exact\", \"dp\" or \"none\"");
  }
}

}  // namespace elasticurve::cpu
