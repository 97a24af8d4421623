// What other tools say of a machine's links.
#pragma once

#include "seam/exchange/probe.hpp"
#include "seam/study/pasted_text.hpp"

namespace seam {

enum class Figure { peer_access, peer_gbps, staged_gbps, peer_microseconds, staged_microseconds };

/// One figure for each pair of GPUs, which count in PCI order if the tool gives their addresses.
struct PairTable {
  std::string test;  // tells it from the other tables of a run
  Figure figure;
  Matrix by_pair;
};

struct GpuTables {
  std::vector<PairTable> tables;
  bool ends_in_peer_test = false;
};

/// Of p2pBandwidthLatencyTest and nvbandwidth.
GpuTables read_gpu_tables(std::span<const Line> lines);
/// Its JSON, if the text holds any, as it would have printed it.
std::string printed_form_of_nvbandwidth(const std::string& text);

/// How fast a library carried messages of many sizes.
struct LibraryCurve {
  TransportKind transport;
  std::vector<Reading> readings{};  // by size
  std::string_view kind = "unknown";
};

/// Of osu_bw and nccl-tests.
std::vector<LibraryCurve> read_library_curves(std::span<const Line> lines);

}  // namespace seam
