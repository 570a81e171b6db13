// The pictures of clsift's `view`, implemented directly from Lowe's paper, at the default sigma.
#pragma once

#include "tests/reference/expected.hpp"

namespace gstcl::test {

struct LevelView {
  std::string view;
  int octave = 0;
  int level = 0;
  bool doubled = false;
};

Expected level_view(const Picture& input, const LevelView& selection);

}  // namespace gstcl::test
