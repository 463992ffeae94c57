#pragma once

#include <Eigen/Core>

namespace s2learn {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using VectorView = Eigen::Ref<const Vector>;

// One row a node. The caller owns it, and passes the same one to every call of a model.
using Features =
    Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

}  // namespace s2learn
