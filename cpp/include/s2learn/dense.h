#pragma once

#include <Eigen/Core>

namespace s2learn {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using VectorView = Eigen::Ref<const Vector>;

}  // namespace s2learn
