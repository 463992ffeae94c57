#include "s2learn/s2/s2.h"

#include <utility>

#include "bindings.h"

namespace s2learn::bindings {

namespace {

template <class Topology>
void bind(py::module_& module, const char* name) {
  using Self = S2<Topology>;
  // The constructor empties the topology that it is given, which spares a copy of a large graph.
  py::class_<Self>(module, name)
      .def(py::init([](Topology& topology, int votes, int blanks, int in_flight, bool bisect,
                       std::uint64_t seed) {
             return without_gil([&] {
               return Self(std::exchange(topology, {}), {votes, blanks, in_flight}, bisect, seed);
             });
           }),
           py::arg("topology"), py::kw_only(), py::arg("votes"), py::arg("blanks"),
           py::arg("in_flight"), py::arg("bisect"), py::arg("seed"))
      .def("ask",
           [](Self& self, std::size_t limit, bool one_node) {
             return to_array(interruptibly([&] { return self.ask(limit, one_node); }));
           })
      .def("tell",
           [](Self& self, const Array<Node>& nodes, const Array<Label>& labels) {
             interruptibly([&] { self.tell(view(nodes), view(labels)); });
           })
      .def("hold", [](Self& self, const Array<Node>& nodes) { self.hold(view(nodes)); })
      .def("release", [](Self& self, const Array<Node>& nodes) { self.release(view(nodes)); })
      .def("hint", [](Self& self, const Array<Node>& nodes,
                      const Array<Label>& labels) { self.hint(view(nodes), view(labels)); })
      .def_property_readonly("explored", &Self::explored)
      .def("traced", &Self::traced, py::call_guard<py::gil_scoped_release>())
      .def("standings",
           [](const Self& self) {
             std::vector<Node> rows;
             for (const auto& [node, label, decided] : self.standings()) {
               rows.insert(rows.end(), {node, label, decided ? 1 : 0});
             }
             return to_array(rows).reshape({std::ssize(rows) / 3, py::ssize_t{3}});
           })
      .def("cut_edges",
           [](const Self& self) {
             std::vector<Node> rows;
             for (const auto& [from, to] : without_gil([&] { return self.cut_edges(); })) {
               rows.insert(rows.end(), {from, to});
             }
             return to_array(rows).reshape({std::ssize(rows) / 2, py::ssize_t{2}});
           })
      .def(pickling<Self>());
}

}  // namespace

void bind_s2(py::module_& module) {
  bind<Adjacency>(module, "GraphS2");
  bind<Lattice>(module, "LatticeS2");
}

}  // namespace s2learn::bindings
