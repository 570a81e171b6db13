// A copy for bytes that a GPU reads next.
#pragma once

#include <glib.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace gstcl {

// Copies rows straight to memory. Through the CPU's caches, the copy and the transfer after it take
// twice as long, and memcpy avoids them only for many megabytes at once.
inline void copy_uncached(guint8* to, gint64 to_stride, const guint8* from, gint64 from_stride,
                          size_t row_size, gint64 rows) {
  for (gint64 y = 0; y < rows; ++y) {
    guint8* const row = to + y * to_stride;
    const guint8* const source = from + y * from_stride;
    size_t done = 0;
#ifdef __SSE2__
    constexpr size_t kLine = 64;
    constexpr size_t kAhead = 2048;
    done = std::min(-reinterpret_cast<uintptr_t>(row) % kLine, row_size);
    std::memcpy(row, source, done);
    for (; done + kLine <= row_size; done += kLine) {
      __builtin_prefetch(source + done + kAhead, 0, 2);
      for (size_t i = done; i < done + kLine; i += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(row + i),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + i)));
      }
    }
#endif
    std::memcpy(row + done, source + done, row_size - done);
  }
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace gstcl
