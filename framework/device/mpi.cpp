#include "seam/device/mpi.hpp"

#include <array>
#include <cstdlib>
#include <list>
#include <numeric>
#include <stdexcept>

#include "seam/device/ranks_of.hpp"

namespace seam::mpi {
namespace {

void check(int status, const char* doing) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(std::string("MPI failed while ") + doing + ": " + text.data());
}

bool holds(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

void start() {
  if (holds(MPI_Initialized)) return;
  int level = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level), "starting");
  static_cast<void>(std::atexit([] { MPI_Finalize(); }));
}

class Duplicate final : public Communicator {
 public:
  explicit Duplicate(MPI_Comm original) {
    check(MPI_Comm_dup(original, &handle_), "starting");
    check(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "starting");
    check(MPI_Comm_rank(handle_, &rank_), "starting");
    check(MPI_Comm_size(handle_, &count_), "starting");
  }
  ~Duplicate() override {
    if (holds(MPI_Finalized)) return;
    for (Notice& notice : notices_) MPI_Wait(&notice.request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&handle_);
  }

  int rank() const override { return rank_; }
  int count() const override { return count_; }

  void require_threads(std::string_view why) const override {
    int level = 0;
    check(MPI_Query_thread(&level), "starting");
    if (level < MPI_THREAD_MULTIPLE)
      throw std::runtime_error("MPI_THREAD_MULTIPLE is needed " + std::string(why) +
                               "; ask MPI_Init_thread for it, of an MPI that has it");
  }

  std::vector<std::string> all_gather(std::string_view own) override {
    const auto size = static_cast<int>(own.size());
    std::vector<int> sizes(count_);
    check(MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, handle_), "gathering");
    std::vector<int> offsets(sizes.size() + 1);
    std::partial_sum(sizes.begin(), sizes.end(), offsets.begin() + 1);
    std::string all(offsets.back(), '\0');
    check(MPI_Allgatherv(own.data(), size, MPI_BYTE, all.data(), sizes.data(), offsets.data(), MPI_BYTE, handle_),
          "gathering");
    std::vector<std::string> by_rank(sizes.size());
    for (std::size_t rank = 0; rank < sizes.size(); ++rank) by_rank[rank] = all.substr(offsets[rank], sizes[rank]);
    return by_rank;
  }

  void meet() override {
    if (!holds(MPI_Finalized)) check(MPI_Barrier(handle_), "waiting for the other ranks");
  }

  void transfer(std::span<const Letter> sends, std::span<const Letter> receives) override {
    std::vector<MPI_Request> requests;
    const auto post = [&](const Letter& letter, auto call) {
      constexpr std::size_t most = 1 << 30;  // counts are ints
      for (std::size_t at = 0; at < letter.bytes.size(); at += most)
        check(call(&letter.bytes[at], static_cast<int>(std::min(most, letter.bytes.size() - at)), MPI_BYTE, letter.rank,
                   letter.tag, handle_, &requests.emplace_back()),
              "posting a message");
    };
    for (const Letter& letter : receives) post(letter, MPI_Irecv);
    for (const Letter& letter : sends) post(letter, MPI_Isend);
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE), "waiting for messages");
  }

  // Errors go unchecked here: a rank that cannot be reached is silent, which is what the watchdog looks for.
  void notify(int rank, std::string_view notice) override {
    auto& [text, request] = notices_.emplace_back(Notice{std::string(notice)});
    MPI_Isend(text.data(), static_cast<int>(text.size()), MPI_BYTE, rank, notice_tag, handle_, &request);
  }

  std::optional<std::string> next_notice() override {
    notices_.remove_if([](Notice& notice) {
      int is_sent = 0;
      MPI_Test(&notice.request, &is_sent, MPI_STATUS_IGNORE);
      return is_sent != 0;
    });
    int is_there = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, notice_tag, handle_, &is_there, &status);
    if (is_there == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string text(size, '\0');
    MPI_Recv(text.data(), size, MPI_BYTE, status.MPI_SOURCE, notice_tag, handle_, MPI_STATUS_IGNORE);
    return text;
  }

 private:
  struct Notice {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0, count_ = 1;
  std::list<Notice> notices_;  // that are under way
};

}  // namespace

bool is_built_in() { return true; }

std::shared_ptr<Communicator> world() {
  static const auto all = (start(), std::make_shared<Duplicate>(MPI_COMM_WORLD));
  return all;
}

std::shared_ptr<Communicator> self() { return start(), std::make_shared<Duplicate>(MPI_COMM_SELF); }

}  // namespace seam::mpi

seam::Ranks seam::ranks_of(MPI_Comm communicator) { return Ranks(std::make_shared<mpi::Duplicate>(communicator)); }
