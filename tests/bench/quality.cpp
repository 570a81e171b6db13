#include "tests/bench/quality.hpp"

#include <gst/cl/gstcl.h>

#include <cmath>
#include <filesystem>
#include <span>

#include "tests/bench/filter_graph.hpp"
#include "tests/bench/quality_metrics.hpp"
#include "tests/support/noise.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::bench {
namespace {

constexpr size_t kMinFrameCount = 5;
constexpr size_t kMaxFrameCount = 36;

struct NoiseKind {
  const char* name;
  double sigma;
  test::Picture (*add_noise)(const test::Picture&, double, test::Random&);
};

constexpr std::array<NoiseKind, 5> kNoiseKinds{{{"white 5", 5, test::add_white_noise},
                                                {"white 10", 10, test::add_white_noise},
                                                {"white 20", 20, test::add_white_noise},
                                                {"white 30", 30, test::add_white_noise},
                                                {"camera 10", 10, test::add_camera_noise}}};

struct Peer {
  const char* name;
  // `strength` is in 8-bit levels, and the search for the best starts at sigma.
  std::string (*describe)(double strength, size_t frame_count);
};

// The factors put the best strength near sigma.
constexpr std::array<Peer, 4> kPeers{{
    {"hqdn3d",
     [](double s, size_t) {
       return format_string("hqdn3d=%f:%f:%f:%f", 1.4 * s, 2.2 * s, 2.2 * s, 2.8 * s);
     }},
    {"nlmeans",
     [](double s, size_t) {
       return format_string("nlmeans=p=5:r=11:s=%f", std::clamp(0.7 * s, 1.0, 30.0));
     }},
    {"atadenoise",
     [](double s, size_t frame_count) {
       // It outputs no frame of a clip that is much shorter than its window.
       const size_t window = std::min<size_t>(frame_count | 1, 21);
       const double a = std::min(s / 60, 0.3);
       return format_string("atadenoise=s=%zu:0a=%f:1a=%f:2a=%f:0b=%f:1b=%f:2b=%f", window, a, a, a,
                            s / 12, s / 12, s / 12);
     }},
    {"fftdnoiz",
     [](double s, size_t) {
       return format_string("fftdnoiz=prev=1:next=1:sigma=%f", std::min(2.8 * s, 100.0));
     }},
}};

// Reducing a clip to 240 lines removes most of its own noise.
Clip load_clip(const std::string& path) {
  const test::Pipeline pipeline(
      "filesrc name=file ! decodebin ! clscale height=240 ! "
      "video/x-raw,format=I420,colorimetry=bt709 ! appsink name=sink sync=false max-buffers=2");
  g_object_set(pipeline.element("file"), "location", path.c_str(), nullptr);
  pipeline.play();
  Clip clip;
  while (const Ref sample = clip.size() < kMaxFrameCount ? pipeline.pull("sink") : Ref<GstSample>())
    clip.push_back(test::read_picture(sample));
  return clip;
}

Clip run_denoiser(const Clip& noisy) {
  test::ElementHarness harness("cldenoise");
  Clip result;
  for (const test::Picture& picture : noisy) result.push_back(harness.filter(picture));
  return result;
}

Clip run_filters(const std::string& filters, const Clip& noisy) {
  FilterGraph graph(filters, *make_av_frame(noisy[0]));
  Clip result;
  for (size_t i = 0; i <= noisy.size(); ++i) {
    g_assert_true(graph.push(i < noisy.size() ? make_av_frame(noisy[i]).get() : nullptr));
    while (const FramePointer frame = graph.pull())
      result.push_back(read_av_frame(*frame, noisy[0]));
  }
  return result;
}

// Changes the strength in steps of 1.3 while luma's PSNR rises. Chroma gets its best of those runs.
Quality tune_peer(const Peer& peer, double sigma, const Clip& noisy, const Clip& clean) {
  Quality best;
  double best_chroma_psnr = 0;
  const auto try_strength = [&](double strength) {
    const Quality quality =
        measure_quality(run_filters(peer.describe(strength, noisy.size()), noisy), clean);
    best_chroma_psnr = std::max(best_chroma_psnr, quality.chroma_psnr);
    if (quality.luma_psnr <= best.luma_psnr + 0.01) return false;
    best = quality;
    return true;
  };
  int step = 0;
  while (try_strength(sigma * std::pow(1.3, step))) ++step;
  for (step = step == 1 ? -1 : 0; step < 0 && try_strength(sigma * std::pow(1.3, step));) --step;
  best.chroma_psnr = best_chroma_psnr;
  return best;
}

void print_quality(const Quality& quality) {
  g_print(" %.2f, %.2f, %.3f, %.1f |", quality.luma_psnr, quality.chroma_psnr, quality.ssim,
          quality.flicker);
}

void print_mean(const std::vector<Quality>& qualities) {
  Quality mean;
  for (const Quality& quality : qualities) {
    for (const auto field :
         {&Quality::luma_psnr, &Quality::chroma_psnr, &Quality::ssim, &Quality::flicker})
      mean.*field += quality.*field / static_cast<double>(qualities.size());
  }
  print_quality(mean);
}

}  // namespace

bool run_quality(const std::vector<std::string>& paths, bool includes_peers) {
  if (paths.empty()) {
    g_printerr("--quality needs at least one video file\n");
    return false;
  }
  const Ref program_owner(gst_cl_context_new(nullptr, nullptr));
  const std::span peers = std::span(kPeers).first(includes_peers ? kPeers.size() : 0);
  g_print(
      "Each cell has the PSNR of luma and of chroma, SSIM, and flicker.\n| Clip | Noise | "
      "cldenoise |");
  for (const Peer& peer : peers) g_print(" %s |", peer.name);
  std::vector<std::vector<Quality>> columns(1 + peers.size());
  for (const std::string& path : paths) {
    const std::string name = std::filesystem::path(path).stem();
    const Clip clean = load_clip(path);
    if (clean.size() < kMinFrameCount) {
      g_printerr("\n%s has %zu frames, and --quality needs %zu\n", path.c_str(), clean.size(),
                 kMinFrameCount);
      return false;
    }
    g_print("\n| %s | none |", name.c_str());
    print_quality(measure_quality(run_denoiser(clean), clean));
    for (const auto& [noise_name, sigma, add_noise] : kNoiseKinds) {
      test::Random random(1);
      Clip noisy;
      for (const test::Picture& picture : clean) noisy.push_back(add_noise(picture, sigma, random));
      g_print("\n| %s | %s |", name.c_str(), noise_name);
      print_quality(columns[0].emplace_back(measure_quality(run_denoiser(noisy), clean)));
      for (size_t i = 0; i < peers.size(); ++i)
        print_quality(columns[i + 1].emplace_back(tune_peer(peers[i], sigma, noisy, clean)));
    }
  }
  g_print("\n| Mean | added |");
  for (const std::vector<Quality>& column : columns) print_mean(column);
  g_print("\n");
  return true;
}

}  // namespace gstcl::bench
