// Covers the rotations of space with balls. A rotation is a unit quaternion up to its sign, and so
// a point on one of four faces of the 4-cube, which a depth-first search subdivides as octrees.
#pragma once

#include "pose/rotation_probe.hpp"

namespace elasticurve::core {

struct Quaternion {
  double values[4];  // As in set_quaternion_rotation.
};

// The methods write to scratch memory, so they run inside run_single.
class RotationCover {
 public:
  template <class Context>
  EC_DEVICE RotationCover(Context& context, int capacity)
      : capacity_(capacity),
        balls_(allocate<Ball>(context, capacity)),
        levels_(allocate<Level>(context, kMaxDepth + 1)),
        indices_(allocate<int>(context, std::size_t(kMaxDepth + 1) * capacity)) {}

  EC_DEVICE bool is_full() const { return ball_count_ == capacity_; }

  // Begins a search for uncovered rotations, and keeps the balls.
  EC_DEVICE void restart_search() {
    depth_ = 0;
    levels_[0] = {.cell = {}, .next_child = 0, .ball_count = ball_count_};
    for (int index = 0; index < ball_count_; ++index) indices_[index] = index;
  }

  // Within one search the target may only rise, so that covered cells stay covered.
  EC_DEVICE void set_target(RotationTarget target) {
    target_ = target;
    for (int index = 0; index < ball_count_; ++index) update_radius(balls_[index]);
  }

  // Adds the ball of an upper bound at get_next_probe().
  EC_DEVICE void add_ball(double upper_bound) {
    balls_[ball_count_] = {get_next_probe(), upper_bound, 0};
    update_radius(balls_[ball_count_]);
    for (int depth = 0; depth <= depth_; ++depth)
      get_indices(depth)[levels_[depth].ball_count++] = ball_count_;
    ++ball_count_;
  }

  // Returns false if the balls cover every rotation.
  EC_DEVICE bool find_next_probe() {
    while (depth_ >= 0) {
      Level& parent = levels_[depth_];
      if (parent.next_child == (depth_ == 0 ? 4 : 8)) {
        --depth_;
        continue;
      }
      const int child = parent.next_child++;
      const Cell cell = depth_ == 0 ? Cell{child, {}, 1} : parent.cell.get_octant(child);
      if (enter_cell(cell)) return true;
    }
    return false;
  }

  EC_DEVICE Quaternion get_next_probe() const { return levels_[depth_].cell.get_centre(); }

  // Whether a cell is too small to subdivide, so that the search cannot finish.
  EC_DEVICE bool is_at_max_depth() const { return depth_ == kMaxDepth; }

 private:
  // Cells of this depth are smaller than the ball of any margin that exceeds a gain's rounding.
  static constexpr int kMaxDepth = 26;
  // A cell this much smaller than the balls around its centre is probed instead of subdivided.
  static constexpr double kMinRadiusRatio = 1. / 8;

  struct Ball {
    Quaternion centre;
    double upper_bound, radius;  // The radius is a chord of the unit sphere.
  };

  struct Cell {
    int face;
    double centre[3], half_width;

    EC_DEVICE Cell get_octant(int index) const {
      Cell octant{face, {}, half_width / 2};
      for (int k = 0; k < 3; ++k)
        octant.centre[k] = centre[k] + (index >> k & 1 ? 1 : -1) * octant.half_width;
      return octant;
    }

    EC_DEVICE Quaternion get_centre() const {
      const double scale = 1 / std::sqrt(1 + dot(centre, centre, 3));
      Quaternion point;
      point.values[face] = scale;
      for (int k = 0; k < 3; ++k) point.values[(face + 1 + k) % 4] = scale * centre[k];
      return point;
    }

    EC_DEVICE Quaternion get_corner(int index) const {
      return Cell{face, {centre[0], centre[1], centre[2]}, 2 * half_width}
          .get_octant(index)
          .get_centre();
    }
  };

  // A cell on the search's stack. Its indices list the balls that may intersect it.
  struct Level {
    Cell cell;
    int next_child, ball_count;
  };

  EC_DEVICE int* get_indices(int depth) const { return indices_ + std::size_t(depth) * capacity_; }

  EC_DEVICE void update_radius(Ball& ball) const {
    const double squared_sine = target_.get_squared_half_sine(ball.upper_bound);
    ball.radius = std::sqrt(2 * squared_sine / (1 + std::sqrt(1 - squared_sine)));
  }

  EC_DEVICE static double get_squared_chord(const Quaternion& a, const Quaternion& b, double sign) {
    double sum = 0;
    for (int k = 0; k < 4; ++k) sum += square(a.values[k] - sign * b.values[k]);
    return sum;
  }

  // Pushes the cell unless one ball contains it. Returns whether its centre needs a probe.
  EC_DEVICE bool enter_cell(const Cell& cell) {
    const Quaternion centre = cell.get_centre();
    Quaternion corners[8];
    double squared_radius = 0;
    for (int k = 0; k < 8; ++k) {
      corners[k] = cell.get_corner(k);
      squared_radius = max(squared_radius, get_squared_chord(corners[k], centre, 1));
    }
    const double radius = std::sqrt(squared_radius);
    const int* parent_indices = get_indices(depth_);
    int *indices = get_indices(depth_ + 1), count = 0;
    double min_ball_radius = HUGE_VAL;  // Among the balls that contain the centre.
    for (int k = 0; k < levels_[depth_].ball_count; ++k) {
      const Ball& ball = balls_[parent_indices[k]];
      const double sign = dot(ball.centre.values, centre.values, 4) < 0 ? -1 : 1;
      const double squared_chord = get_squared_chord(centre, ball.centre, sign);
      if (squared_chord > square(ball.radius + radius)) continue;
      indices[count++] = parent_indices[k];
      if (squared_chord >= square(ball.radius)) continue;
      min_ball_radius = min(min_ball_radius, ball.radius);
      // A ball is convex, so it contains the cell if it contains the corners.
      int corner = 0;
      while (corner < 8 &&
             get_squared_chord(corners[corner], ball.centre, sign) < square(ball.radius))
        ++corner;
      if (corner == 8) return false;
    }
    levels_[++depth_] = {.cell = cell, .next_child = 0, .ball_count = count};
    return radius < kMinRadiusRatio * min_ball_radius || is_at_max_depth();
  }

  int capacity_, ball_count_ = 0, depth_ = 0;
  Ball* balls_;
  Level* levels_;
  int* indices_;
  RotationTarget target_{};
};

}  // namespace elasticurve::core
