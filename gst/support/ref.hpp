// Owning pointers to reference-counted GStreamer objects.
#pragma once

#include <gst/gst.h>

#include <type_traits>
#include <utility>

namespace gstcl {

template <class T>
class Ref {
 public:
  Ref() = default;
  // Takes over the caller's reference.
  explicit Ref(T* owned) : object_(owned) {}
  Ref(const Ref& other) : Ref(share(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (!object_) return;
    if constexpr (is_mini_object()) {
      gst_mini_object_unref(GST_MINI_OBJECT_CAST(object_));
    } else {
      g_object_unref(object_);
    }
  }

  // Adds a reference of its own.
  static Ref share(T* object) {
    if (!object) return {};
    if constexpr (is_mini_object()) {
      gst_mini_object_ref(GST_MINI_OBJECT_CAST(object));
    } else {
      g_object_ref(object);
    }
    return Ref(object);
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  T* release() { return std::exchange(object_, nullptr); }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

 private:
  template <class... Types>
  static constexpr bool kIsOneOf = (std::is_same_v<T, Types> || ...);
  static constexpr bool is_mini_object() {
    return kIsOneOf<GstBuffer, GstCaps, GstContext, GstEvent, GstMemory, GstMessage, GstQuery,
                    GstSample>;
  }

  T* object_ = nullptr;
};

template <class T>
Ref<T> share(T* object) {
  return Ref<T>::share(object);
}

// Creates a GstObject without the floating reference.
template <class T>
Ref<T> make_object(GType type) {
  return Ref<T>(static_cast<T*>(gst_object_ref_sink(g_object_new(type, nullptr))));
}

// A base for classes that own a thread, a mapping or a handle.
struct Immovable {
  Immovable() = default;
  Immovable(const Immovable&) = delete;
  Immovable& operator=(const Immovable&) = delete;
};

}  // namespace gstcl
