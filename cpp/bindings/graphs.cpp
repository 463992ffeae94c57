#include "bindings.h"
#include "s2learn/common/adjacency.h"
#include "s2learn/graph/ordering.h"
#include "s2learn/s2/clusteredness.h"
#include "s2learn/s2/lattice.h"

namespace s2learn::bindings {

void bind_graphs(py::module_& module) {
  module.attr("MAX_NODES") = kMaxNodes;

  py::class_<Adjacency>(module, "Adjacency")
      .def(py::init([](const Array<std::int64_t>& offsets, const Array<Node>& neighbours) {
        return without_gil([&] { return Adjacency(view(offsets), view(neighbours)); });
      }));

  py::class_<Lattice>(module, "Lattice").def(py::init([](const Array<Node>& shape) {
    return Lattice(view(shape));
  }));

  module.def("sparse_elimination_order", [](const Adjacency& graph, std::int64_t most_entries) {
    return to_array(without_gil([&] { return sparse_elimination_order(graph, most_entries); }));
  });

  module.def("clusteredness", [](const Adjacency& uncut, const Array<Node>& xs,
                                 const Array<Node>& ys, const Array<Node>& components) {
    return without_gil([&] { return clusteredness(uncut, view(xs), view(ys), view(components)); });
  });
}

}  // namespace s2learn::bindings
