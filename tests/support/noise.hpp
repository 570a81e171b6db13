// Adds noise to clean pictures.
#pragma once

#include "tests/support/picture.hpp"

namespace gstcl::test {

// White Gaussian noise in every component but alpha. `sigma` is in 8-bit levels.
Picture add_white_noise(const Picture& clean, double sigma, Random& random);

// For YUV. As after demosaicing, the noise of luma is slightly blurred, and that of chroma is
// blotchy. Its variance grows with luma, and is `sigma` squared at mid-gray.
Picture add_camera_noise(const Picture& clean, double sigma, Random& random);

}  // namespace gstcl::test
