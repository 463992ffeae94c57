#include <pybind11/eigen.h>

#include "bindings.h"
#include "s2learn/common/adjacency.h"
#include "s2learn/graph/nearest.h"
#include "s2learn/graph/ordering.h"
#include "s2learn/graph/products.h"
#include "s2learn/graph/symmetric.h"
#include "s2learn/graph/tall.h"
#include "s2learn/s2/clusteredness.h"
#include "s2learn/s2/lattice.h"

namespace s2learn::bindings {

namespace {

template <class T>
Array<T> filtered(const Adjacency& pattern, const Array<T>& values, int degree,
                  const Array<T>& vectors) {
  require(vectors.ndim() == 2, "vectors must be a matrix");
  const py::ssize_t rows = vectors.shape(0);
  const py::ssize_t columns = vectors.shape(1);
  Array<T> result({rows, columns});
  const Eigen::Map<const Block<T>> x(vectors.data(), rows, columns);
  const Eigen::Map<Block<T>> out(result.mutable_data(), rows, columns);
  interruptibly([&] { chebyshev(pattern, view(values), degree, x, out); });
  return result;
}

// Some columns of a row-major array, which pybind11 would copy.
template <class Matrix, class T>
Eigen::Map<Matrix, 0, Eigen::OuterStride<>> columns_of(const py::array& array, T* data) {
  require(array.ndim() == 2, "vectors must be a matrix");
  const Index rows = array.shape(0);
  const Index columns = array.shape(1);
  const Index stride = rows > 1 ? array.strides(0) / array.itemsize() : columns;
  require(stride >= columns && (columns < 2 || array.strides(1) == array.itemsize()),
          "vectors must be row-major");
  return {data, rows, columns, Eigen::OuterStride<>(stride)};
}

template <class T>
void bind_tall(py::module_& module) {
  using Given = py::array_t<T, 0>;
  module.def("overlaps", [](const Given& left, const Given& right) {
    const Tall<T> a = columns_of<const Block<T>>(left, left.data());
    const Tall<T> b = columns_of<const Block<T>>(right, right.data());
    return interruptibly([&] { return overlaps<T>(a, b); });
  });
  const auto combined = [](Given target, const Given& vectors, const Block<double>& amounts,
                           bool adding) {
    auto out = columns_of<Block<T>>(target, target.mutable_data());
    const Tall<T> x = columns_of<const Block<T>>(vectors, vectors.data());
    interruptibly([&] { combine<T>(out, x, amounts, adding); });
  };
  module.def("combine", combined, py::arg().noconvert(), py::arg(), py::arg(), py::arg());
}

py::tuple symmetric(Node size, const Array<Node>& sources, const Array<Node>& targets,
                    const Array<double>& weights) {
  Array<Node> columns(2 * weights.size());
  Array<double> values(2 * weights.size());
  const std::span column_room(columns.mutable_data(), columns.size());
  const std::span value_room(values.mutable_data(), values.size());
  const auto offsets = without_gil([&] {
    return symmetric_matrix(size, view(sources), view(targets), view(weights), column_room,
                            value_room);
  });
  columns.resize({offsets.back()}, false);
  values.resize({offsets.back()}, false);
  return py::make_tuple(values, columns, to_array(offsets));
}

}  // namespace

void bind_graphs(py::module_& module) {
  module.attr("MAX_NODES") = kMaxNodes;
  module.def("thread_count", thread_count);
  module.def("use_threads", use_threads);
  module.def("symmetric_matrix", symmetric);

  py::class_<Adjacency>(module, "Adjacency")
      .def(py::init([](const Array<std::int64_t>& offsets, const Array<Node>& neighbours) {
        return without_gil([&] { return Adjacency(view(offsets), view(neighbours)); });
      }));

  py::class_<Lattice>(module, "Lattice").def(py::init([](const Array<Node>& shape) {
    return Lattice(view(shape));
  }));

  module.def("chebyshev", filtered<double>);
  module.def("single_chebyshev", filtered<float>);
  bind_tall<double>(module);
  bind_tall<float>(module);

  module.def("sparse_elimination", [](const Adjacency& graph, std::int64_t most_entries) {
    const Elimination found = without_gil([&] { return sparse_elimination(graph, most_entries); });
    return py::make_tuple(to_array(found.order), found.entries);
  });

  module.def(
      "nearest_points", [](const Array<float>& points, const Array<float>& probes, Index count) {
        return interruptibly([&] { return nearest_points(rows(points), rows(probes), count); });
      });

  module.def("clusteredness", [](const Adjacency& uncut, const Array<Node>& xs,
                                 const Array<Node>& ys, const Array<Node>& components) {
    return interruptibly(
        [&] { return clusteredness(uncut, view(xs), view(ys), view(components)); });
  });
}

}  // namespace s2learn::bindings
