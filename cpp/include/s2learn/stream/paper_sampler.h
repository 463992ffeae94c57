#pragma once

#include <cstdint>
#include <vector>

#include "s2learn/common/archive.h"
#include "s2learn/common/random.h"
#include "s2learn/common/ridge.h"
#include "s2learn/stream/stream.h"

namespace s2learn {

// When a sampler asks, with p = xᵀw, r = xᵀA⁻¹x and s = 1 + gain·r.
enum class Asking : std::uint8_t {
  kAlways,        // COLA, GPA, OLLGC
  kConservative,  // CGS: with chance h / (h + max(0, Θ)), where Θ = |p|/s − r/(2s)
  kAggressive,    // AGS: likewise with Θ = |p| − r/(2s), and it learns whenever Θ ≤ 0
  kVariance,      // SSLGC: when r > t^−κ in round t
};

// The samplers of Yang, Zhao, Zheng and Li (2015) and their baselines. All learn from mistakes.
// Two classes make one task, with class 1 positive. More make a task each, against the rest; the
// sampler then asks when any task asks, and every task sees the label.
class PaperSampler {
 public:
  PaperSampler() = default;
  // `threshold` is h, or κ for Asking::kVariance.
  PaperSampler(const VectorView& prior, double gain, Asking asking, double threshold, Label classes,
               std::uint64_t seed);

  Decision observe(const Features& features, Node node);
  void tell(const Features& features, Node node, Label label);
  [[nodiscard]] Label predict(const Features& features, Node node) const;

  [[nodiscard]] const std::vector<Ridge>& tasks() const { return tasks_; }

  void serialize(Archive& archive) { archive(tasks_, asking_, threshold_, round_, random_); }

 private:
  [[nodiscard]] const double* checked_row(const Features& features, Node node) const;
  [[nodiscard]] double confidence(double score, double variance) const;
  [[nodiscard]] bool asks(const Ridge& task, const double* x, double score, double draw) const;

  std::vector<Ridge> tasks_;
  Asking asking_ = Asking::kAlways;
  double threshold_ = 1;
  std::int64_t round_ = 0;
  Random random_;
};

}  // namespace s2learn
