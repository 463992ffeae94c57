#include "s2learn/s2/urn.h"

namespace s2learn {

namespace {
// Draws are by rejection until fewer than one node in this many is left.
constexpr Node kSparse = 32;
}  // namespace

Urn::Urn(Node size, std::uint64_t seed)
    : taken_((size + 63) / 64), size_(size), left_(size), random_(seed) {}

void Urn::take(Node node) {
  if (!contains(node)) return;
  taken_[node / 64] |= std::uint64_t{1} << (node % 64);
  --left_;
}

void Urn::put_back(Node node) {
  if (contains(node)) return;
  taken_[node / 64] &= ~(std::uint64_t{1} << (node % 64));
  ++left_;
  shortlist_.clear();
}

std::optional<Node> Urn::draw() {
  if (left_ == 0) return std::nullopt;
  while (left_ > size_ / kSparse) {
    const auto node = static_cast<Node>(random_.below(size_));
    if (contains(node)) return node;
  }
  if (shortlist_.empty()) {
    for (Node node = 0; node < size_; ++node) {
      if (contains(node)) shortlist_.push_back(node);
    }
  }
  while (true) {
    Node& node = shortlist_[random_.below(shortlist_.size())];
    if (contains(node)) return node;
    node = shortlist_.back();
    shortlist_.pop_back();
  }
}

}  // namespace s2learn
