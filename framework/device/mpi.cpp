#include "seam/device/mpi.hpp"

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <list>
#include <numeric>
#include <stdexcept>

namespace seam::mpi {
namespace {

void check(int status, const char* doing) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(std::string("MPI failed while ") + doing + ": " + text.data());
}

struct Notice {
  std::string text;
  MPI_Request request = MPI_REQUEST_NULL;
};

std::list<Notice> notices_under_way;

void finish() {
  for (Notice& notice : notices_under_way) MPI_Wait(&notice.request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}

}  // namespace

bool is_built_in() { return true; }

Place start() {
  static const Place place = [] {
    int level = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level), "starting");
    static_cast<void>(std::atexit(finish));
    if (level < MPI_THREAD_MULTIPLE) throw std::runtime_error("this MPI lacks MPI_THREAD_MULTIPLE; build with another");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "starting");
    Place found;
    check(MPI_Comm_rank(MPI_COMM_WORLD, &found.rank), "starting");
    check(MPI_Comm_size(MPI_COMM_WORLD, &found.count), "starting");
    return found;
  }();
  return place;
}

std::vector<std::string> all_gather(std::string_view own) {
  const auto size = static_cast<int>(own.size());
  std::vector<int> sizes(start().count);
  check(MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD), "gathering");
  std::vector<int> offsets(sizes.size() + 1);
  std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
  std::string all(offsets.back(), '\0');
  check(MPI_Allgatherv(own.data(), size, MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE, MPI_COMM_WORLD),
        "gathering");
  std::vector<std::string> by_rank(sizes.size());
  for (std::size_t rank = 0; rank < sizes.size(); ++rank) by_rank[rank] = all.substr(offsets[rank], sizes[rank]);
  return by_rank;
}

void transfer(std::span<const Letter> sends, std::span<const Letter> receives) {
  std::vector<MPI_Request> requests;
  const auto post = [&](const Letter& letter, auto call) {
    constexpr std::size_t most = 1 << 30;  // counts are ints
    for (std::size_t at = 0; at < letter.bytes.size(); at += most)
      check(call(&letter.bytes[at], static_cast<int>(std::min(most, letter.bytes.size() - at)), MPI_BYTE, letter.rank,
                 letter.tag, MPI_COMM_WORLD, &requests.emplace_back()),
            "posting a message");
  };
  for (const Letter& letter : receives) post(letter, MPI_Irecv);
  for (const Letter& letter : sends) post(letter, MPI_Isend);
  check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE), "waiting for messages");
}

// Errors go unchecked here: a rank that cannot be reached is silent, which is what the watchdog looks for.
void notify(int rank, std::string_view notice) {
  auto& [text, request] = notices_under_way.emplace_back(Notice{std::string(notice)});
  MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_BYTE, rank, notice_tag, MPI_COMM_WORLD, &request);
}

std::optional<std::string> next_notice() {
  notices_under_way.remove_if([](Notice& notice) {
    int is_sent = 0;
    MPI_Test(&notice.request, &is_sent, MPI_STATUS_IGNORE);
    return is_sent != 0;
  });
  int is_there = 0;
  MPI_Status status{};
  MPI_Iprobe(MPI_ANY_SOURCE, notice_tag, MPI_COMM_WORLD, &is_there, &status);
  if (is_there == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  std::string text(size, '\0');
  MPI_Recv(text.data(), size, MPI_BYTE, status.MPI_SOURCE, notice_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return text;
}

}  // namespace seam::mpi
