// One pass of a merge sort, strongest first: WAYS sorted runs become one. Only the first `kept`
// keys of a run are ever read or written.

#include "sift/sift.clh"

// The number of keys in `run` that are at least `bound`.
INLINE uint count_at_least(global const Key* run, uint length, Key bound) {
  if (length == 0) return 0;
  uint first = 0;
  for (; length > 1; length -= length / 2) {
    first += run[first + length / 2 - 1] >= bound ? length / 2 : 0;
  }
  return first + (run[first] >= bound);
}

KERNEL sift_merge(global const uint* count, uint capacity, uint retained_count, uint run_bits,
                  global const Key* restrict from, global Key* restrict to) {
  const uint run = 1u << run_bits;
  const uint total = get_list_length(count, capacity);
  FOR_EACH_BY_ITEM(i, total <= run ? MIN(total, retained_count) : total) {
    uint rank = i & (run - 1);
    if (rank >= retained_count) continue;
    const Key key = from[i];
    const uint own_way = (i >> run_bits) % WAYS;
    const uint first = i - rank - own_way * run;
    REPEAT(way, WAYS) {
      const ulong start = first + (ulong)way * run;
      if (way == own_way || start >= total) continue;
      // Equal keys keep their order, so each gets a unique rank.
      const uint length = MIN(MIN(run, retained_count), total - (uint)start);
      rank += count_at_least(from + start, length, key + (way > own_way));
    }
    if (rank < retained_count) to[first + rank] = key;
  }
}
