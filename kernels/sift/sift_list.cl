// Assigns a keypoint list index to each direction of each candidate. One work-group runs.

#include "sift/sift.clh"

// `sources` gets each keypoint's candidate times MAX_ANGLES, plus the index of its angle.
KERNEL sift_list(global const uint* count, uint retained_count, global const Angles* angles,
                 uint capacity, global uint* list, global uint* sources) {
  LOCAL uint totals[LOCAL_SIZE];
  const uint candidates = get_list_length(count, retained_count);
  const uint chunk_size = (candidates + LOCAL_SIZE - 1) / LOCAL_SIZE;
  const uint end = MIN((LOCAL_INDEX + 1) * chunk_size, candidates);
  uint total = 0;
  for (uint k = LOCAL_INDEX * chunk_size; k < end; ++k)
    total += MIN(angles[k].count, (uint)MAX_ANGLES);
  totals[LOCAL_INDEX] = total;
  LOCAL_BARRIER;
  uint list_index = 0;
  for (int i = 0; i < LOCAL_INDEX; ++i) list_index += totals[i];
  for (uint k = LOCAL_INDEX * chunk_size; k < end; ++k) {
    for (uint i = 0; i < MIN(angles[k].count, (uint)MAX_ANGLES) && list_index < capacity; ++i)
      sources[list_index++] = k * MAX_ANGLES + i;
  }
  if (LOCAL_INDEX == LOCAL_SIZE - 1 && capacity > 0) *list = MIN(list_index, capacity);
}
