// The submodule _core.testing: internals that tests compare with reference implementations.
#include "base/pair_index.hpp"
#include "bindings.hpp"
#include "runtime/cpu_context.hpp"
#include "solvers/resnet/training.hpp"
#include "solvers/sampled/chord_cost.hpp"
#include "solvers/sampled/node_cost.hpp"

namespace elasticurve::python {
namespace {

using namespace core;

// Calls exchange(array's entry, weight) for each parameter.
template <class Network, class Exchange>
void for_each_parameter(Network& network, std::vector<Array>& arrays, Exchange exchange) {
  for (std::size_t layer = 0; layer < arrays.size(); ++layer) {
    const Weights weights = network.get_weights(int(layer));
    if (arrays[layer].size() != py::ssize_t(weights.row_count) * weights.column_count) {
      throw py::value_error("parameters[" + std::to_string(layer) + "] must have " +
                            std::to_string(weights.row_count * weights.column_count) +
                            " values, got " + std::to_string(arrays[layer].size()));
    }
    for (int row = 0; row < weights.row_count; ++row) {
      for (int column = 0; column < weights.column_count; ++column) {
        exchange(arrays[layer].mutable_data()[row * weights.column_count + column],
                 weights.values[weights.get_index(row, column)]);
      }
    }
  }
}

// Takes unit-norm SRVs and times in [0, 1]. Returns the initial warp, the best warp, the costs and
// the trained parameters.
py::tuple train_from_parameters(const Array& u, const Array& times_a, const Array& v,
                                const Array& times_b, const Options& options,
                                std::optional<std::vector<Array>> initial_parameters) {
  const Training& training = options.training;
  const SrvView a{u.data(), int(u.shape(0)), int(u.shape(1))},
      b{v.data(), int(v.shape(0)), int(v.shape(1))};
  cpu::CpuContext context({});
  const Knots knots = make_knots(context, a, b, times_a.data(), times_b.data(), training);
  Array warp(knots.interval_count + 1);
  CostHistory history{allocate<double>(context, training.steps + 1), 0, false};
  std::vector<Array> trained;
  dispatch_network<double>(training, [&]<class Network>(Network*) {
    Trainer<Network> trainer(context, knots, a, b, b.count, a.dim, training);
    Network& network = trainer.network;
    if (initial_parameters)
      for_each_parameter(network, *initial_parameters,
                         [](double value, float& weight) { weight = float(value); });
    trainer.train_network(context, warp.mutable_data(), history);
    for (int layer = 0; layer < training.layers; ++layer) {
      trained.push_back(
          Array({network.get_weights(layer).row_count, network.get_weights(layer).column_count}));
    }
    for_each_parameter(network, trained, [](double& out, float weight) { out = weight; });
  });
  write_warp_path(knots, b.count, warp.mutable_data(),
                  allocate<Point>(context, warp.size() + b.count));
  return py::make_tuple(Array(knots.interval_count + 1, knots.initial_warp), warp,
                        Array(history.count, history.costs), trained);
}

// The cost, half its gradient, and the bands of half its Hessian.
py::tuple convert_model(const sampled::QuadraticModel& model) {
  return py::make_tuple(model.cost, Array(model.gradient.size(), model.gradient.data()),
                        model.bands);
}

}  // namespace

void bind_testing(py::module_& module) {
  py::module_ testing = module.def_submodule("testing");
  testing.def("train_network", &train_from_parameters);
  testing.def("get_triangle_pair", [](std::int64_t index) {
    const auto [row, column] = get_triangle_pair(index);
    return std::pair(row, column);
  });
  testing.def("evaluate_node_cost", [](const Array& q1, const Array& q2, const Array& grid,
                                       const Array& warp) {
    const sampled::NodeCost cost(make_points_view(q1), make_points_view(q2), make_span(grid));
    return convert_model(cost(make_span(warp)));
  });
  testing.def("evaluate_chord_cost", [](const Array& a, const Array& b, const Array& warp) {
    return convert_model(
        sampled::ChordCost(make_points_view(a), make_points_view(b))(make_span(warp)));
  });
}

}  // namespace elasticurve::python
