#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "s2learn/common/types.h"

namespace s2learn {

// Copies an object's exact state to bytes and back, for handing it to another process of the same
// build. A class takes part by listing its members: void serialize(Archive& a) { a(x_, y_); }
class Archive {
 public:
  template <class T>
  static std::string save(T& object) {
    Archive archive;
    archive(object);
    std::size_t checksum = hash(archive.written_);
    archive(checksum);
    return std::move(archive.written_);
  }

  template <class T>
  static T load(std::string_view bytes) {
    std::size_t checksum = 0;
    require(bytes.size() > sizeof checksum, "the saved state is damaged");
    const std::string_view body = bytes.substr(0, bytes.size() - sizeof checksum);
    std::memcpy(&checksum, bytes.data() + body.size(), sizeof checksum);
    require(checksum == hash(body), "the saved state is damaged");
    Archive archive;
    archive.loading_ = true;
    archive.unread_ = body;
    T object;
    archive(object);
    return object;
  }

  template <class... T>
  void operator()(T&... members) {
    (transfer(members), ...);
  }

 private:
  static std::size_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

  template <class T>
  void transfer(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { value.serialize(*this); }) {
      value.serialize(*this);
    } else if constexpr (requires { value.first; }) {
      (*this)(value.first, value.second);
    } else if constexpr (requires { typename T::mapped_type; }) {
      transfer_map(value);
    } else if constexpr (requires { value.rows(); }) {
      auto rows = value.rows();
      auto cols = value.cols();
      (*this)(rows, cols);
      value.resize(rows, cols);
      transfer_bytes(value.data(), value.size() * sizeof(typename T::Scalar));
    } else {
      std::size_t size = value.size();
      transfer(size);
      value.resize(size);
      for (auto& item : value) transfer(item);
    }
  }

  template <class Map>
  void transfer_map(Map& map) {
    std::size_t size = map.size();
    transfer(size);
    auto saved = map.begin();
    for (; size > 0; --size) {
      auto key = loading_ ? typename Map::key_type{} : (saved++)->first;
      transfer(key);
      transfer(map[key]);
    }
  }

  void transfer_bytes(void* data, std::size_t size) {
    if (size == 0) return;
    if (loading_) {
      require(size <= unread_.size(), "the saved state is damaged");
      std::memcpy(data, unread_.data(), size);
      unread_.remove_prefix(size);
    } else {
      written_.append(static_cast<const char*>(data), size);
    }
  }

  bool loading_ = false;
  std::string written_;
  std::string_view unread_;
};

}  // namespace s2learn
