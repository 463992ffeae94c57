#include "bindings.h"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The algorithms' state and hot loops. Private: use the classes in s2learn.";
  s2learn::bindings::bind_graphs(module);
  s2learn::bindings::bind_s2(module);
  s2learn::bindings::bind_field(module);
  s2learn::bindings::bind_stream(module);
  s2learn::bindings::bind_box(module);
}
