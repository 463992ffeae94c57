#include "s2learn/s2/lattice.h"

namespace s2learn {

Lattice::Lattice(std::span<const Node> shape) : widths_(shape.rbegin(), shape.rend()) {
  for (const Node width : shape) {
    require(width >= 1 && width <= kMaxNodes / size_, "a lattice has from 1 to 2^27 cells");
    size_ *= width;
  }
}

}  // namespace s2learn
