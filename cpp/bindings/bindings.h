#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <span>
#include <string_view>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/dense.h"
#include "s2learn/common/threads.h"

namespace s2learn::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> view(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
Rows<T> rows(const Array<T>& features) {
  require(features.ndim() == 2, "features must be a matrix");
  return {features.data(), features.shape(0), features.shape(1)};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return work();
}

// Likewise, and it raises whatever Python's handler of a signal does.
template <class Work>
auto interruptibly(const Work& work) {
  const Interruptible scope([] {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  return without_gil(work);
}

template <class T>
auto pickling() {
  return py::pickle(
      [](T& object) { return py::bytes(Archive::save(object)); },
      [](const py::bytes& state) { return Archive::load<T>(std::string_view(state)); });
}

void bind_field(py::module_& module);
void bind_graphs(py::module_& module);
void bind_s2(py::module_& module);
void bind_stream(py::module_& module);
void bind_box(py::module_& module);

}  // namespace s2learn::bindings
