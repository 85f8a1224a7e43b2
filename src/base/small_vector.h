#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace foothill {

// A vector that allocates only beyond N elements, so that a usual operator call allocates nothing.
// Shapes are copied several times in each call, so short ones are copied as one fixed-size block.
template <class T, size_t N>
class SmallVector {
 public:
  using value_type = T;

  // Not defaulted, so that `SmallVector{}` does not clear the storage.
  SmallVector() noexcept {}  // NOLINT(modernize-use-equals-default)
  SmallVector(size_t count, const T& value) : SmallVector() { resize(count, value); }
  SmallVector(std::initializer_list<T> values) : SmallVector() {
    append({values.begin(), values.size()});
  }
  explicit SmallVector(std::span<const T> values) : SmallVector() { append(values); }
  SmallVector(const SmallVector& other) : SmallVector() { copy_from(other); }
  SmallVector(SmallVector&& other) noexcept { take_from(other); }
  ~SmallVector() { release(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      resize_down(0);
      copy_from(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      take_from(other);
    }
    return *this;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t i) { return data_[i]; }
  const T& operator[](size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  // What these four are given must not refer to this vector's own elements.
  template <class... Args>
  T& emplace_back(Args&&... args) {
    if (size_ == capacity_) [[unlikely]] {
      grow(2 * size_);
    }
    T* element = new (end()) T{std::forward<Args>(args)...};
    ++size_;
    return *element;
  }
  void push_back(const T& value) { emplace_back(value); }
  void append(std::span<const T> values) {
    if (empty()) reserve(values.size());
    for (const T& value : values) push_back(value);
  }
  void resize(size_t count, const T& value = {}) {
    while (size_ < count) push_back(value);
    resize_down(count);
  }

  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]] {
      grow(count);
    }
  }

  // Removes element i and returns it.
  T extract(size_t i) {
    T value = std::move(data_[i]);
    for (; i + 1 < size_; ++i) data_[i] = std::move(data_[i + 1]);
    resize_down(size_ - 1);
    return value;
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    // The predicate keeps this from becoming a call of memcmp.
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const T& x, const T& y) { return x == y; });
  }

 private:
  static constexpr bool kCopiedWhole = std::is_trivially_copyable_v<T> && N * sizeof(T) <= 64;

  T* local() { return reinterpret_cast<T*>(local_); }
  bool is_local() const { return capacity_ == N; }

  [[gnu::noinline]] void grow(size_t capacity) {
    T* larger = std::allocator<T>().allocate(capacity);
    std::uninitialized_move(begin(), end(), larger);
    release();
    data_ = larger;
    capacity_ = capacity;
  }
  void resize_down(size_t count) {
    std::destroy(begin() + count, end());
    size_ = count;
  }
  void release() {
    std::destroy(begin(), end());
    if (!is_local()) [[unlikely]] {
      std::allocator<T>().deallocate(data_, capacity_);
    }
  }

  // Copying the unused bytes too is harmless, and what makes this a few instructions.
#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
  void copy_whole(const SmallVector& other) { std::memcpy(local_, other.local_, sizeof local_); }
#ifndef __clang__
#pragma GCC diagnostic pop
#endif

  [[gnu::noinline]] void copy_each(const SmallVector& other) { append({other.data_, other.size_}); }

  // This vector is empty.
  void copy_from(const SmallVector& other) {
    if (kCopiedWhole && is_local() && other.is_local()) [[likely]] {
      copy_whole(other);
      size_ = other.size_;
    } else {
      copy_each(other);
    }
  }
  // This vector holds nothing.
  void take_from(SmallVector& other) {
    if constexpr (kCopiedWhole) {
      copy_whole(other);
    } else if (other.is_local()) {
      std::uninitialized_move(other.begin(), other.end(), local());
      std::destroy(other.begin(), other.end());
    }
    data_ = other.is_local() ? local() : other.data_;
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, N);
    other.data_ = other.local();
  }

  alignas(T) std::byte local_[N * sizeof(T)];
  T* data_ = local();
  uint32_t size_ = 0;
  uint32_t capacity_ = N;
};

}  // namespace foothill
