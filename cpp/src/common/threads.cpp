#include "s2learn/common/threads.h"

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#endif

#include "s2learn/common/types.h"

namespace s2learn {

namespace {

constexpr int kMostThreads = 16;  // the jobs are too small to gain from more
// A worker looks for the next job this long before it sleeps, since waking takes longer than many.
constexpr std::chrono::microseconds kWakeful{300};

int threads_allowed() {
  const char* setting = std::getenv("OMP_NUM_THREADS");
  long count = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
#ifdef __linux__
  if (cpu_set_t cores; count < 1 && sched_getaffinity(0, sizeof cores, &cores) == 0) {
    count = CPU_COUNT(&cores);
  }
#endif
  if (count < 1) count = std::thread::hardware_concurrency();
  return static_cast<int>(std::clamp<long>(count, 1, kMostThreads));
}

thread_local int nesting = 0;     // the depth of the job that this thread serves
thread_local int own_number = 0;  // of a worker, and 0 for any other thread

// Each thread has a run of the tasks to begin with, and then helps with the others'. So in one job
// after another it gets the same rows, which are still in its cache.
class Job {
 public:
  const int depth = nesting + 1;
  std::atomic<int> helpers = 0;
  std::exception_ptr error = nullptr;

  Job(const std::function<void(std::ptrdiff_t)>& task, std::ptrdiff_t count, int threads)
      : task_(task), threads_(threads) {
    for (int i = 0; i < threads; ++i) {
      runs_[i].next = count * i / threads;
      runs_[i].end = count * (i + 1) / threads;
    }
  }

  [[nodiscard]] bool has_tasks() const { return !exhausted_; }

  void work() noexcept {
    const int outer = std::exchange(nesting, depth);
    try {
      for (int turn = 0; turn < threads_; ++turn) {
        auto& [next, end] = runs_[(own_number + turn) % threads_];
        for (auto place = next++; place < end && !failed_; place = next++) task_(place);
      }
    } catch (...) {
      if (!failed_.exchange(true)) error = std::current_exception();
    }
    exhausted_ = true;
    nesting = outer;
  }

 private:
  struct alignas(64) Run {
    std::atomic<std::ptrdiff_t> next;
    std::ptrdiff_t end;
  };

  const std::function<void(std::ptrdiff_t)>& task_;
  int threads_;
  std::atomic<bool> failed_ = false;
  std::atomic<bool> exhausted_ = false;
  std::array<Run, kMostThreads> runs_{};
};

// It serves one job at a time, with those that its tasks start. Each caller takes part in its own.
class Pool {
 public:
  std::atomic<int> size = threads_allowed();

  // Returns false if it is serving another.
  bool run(Job& job) {
    const bool outermost = job.depth == 1;
    if (outermost && busy_.exchange(true)) return false;
    if (outermost) hire();
    open(job);
    job.work();
    close(job);
    for (std::uint64_t seen = 0; job.helpers > 0; std::this_thread::yield()) {
      if (posted_ != seen) seen = help_below(job.depth);
    }
    if (outermost) busy_ = false;
    return true;
  }

 private:
  void hire() {
    try {
      for (; hired_ + 1 < size; ++hired_) std::thread(&Pool::serve, this, hired_ + 1).detach();
    } catch (const std::exception&) {  // the system allows no more
      size = hired_ + 1;
    }
  }

  void open(Job& job) {
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    ++posted_;
    lock.unlock();
    woken_.notify_all();
  }

  void close(Job& job) {
    const std::scoped_lock lock(mutex_);
    std::erase(jobs_, &job);
  }

  // Works until no deeper job has a task left, and returns how many jobs had been posted by then.
  std::uint64_t help_below(int depth) {
    for (;;) {
      std::unique_lock lock(mutex_);
      const auto found = std::ranges::find_if(
          jobs_, [&](const Job* job) { return job->depth > depth && job->has_tasks(); });
      if (found == jobs_.end()) return posted_;
      Job& job = **found;
      ++job.helpers;
      lock.unlock();
      job.work();
      --job.helpers;
    }
  }

  [[noreturn]] void serve(int number) {
    own_number = number;
    for (std::uint64_t seen = 0;; seen = number < size ? help_below(0) : posted_.load()) {
      const auto bedtime = std::chrono::steady_clock::now() + kWakeful;
      while (posted_ == seen && number < size && std::chrono::steady_clock::now() < bedtime) {
        std::this_thread::yield();
      }
      if (posted_ != seen) continue;
      std::unique_lock lock(mutex_);
      woken_.wait(lock, [&] { return posted_ != seen; });
    }
  }

  std::atomic<bool> busy_ = false;
  std::atomic<std::uint64_t> posted_ = 0;
  int hired_ = 0;
  std::vector<Job*> jobs_;
  std::mutex mutex_;
  std::condition_variable woken_;
};

// A pool is never destroyed, since its workers outlive it or, after a fork, are gone with its lock.
Pool& pool() {
  static Pool* current = [] {
#ifndef _WIN32
    pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
#endif
    return new Pool;
  }();
  return *current;
}

}  // namespace

void in_parallel(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& task) {
  if (const int threads = thread_count(); count > 1 && threads > 1) {
    Job job(task, count, threads);
    const bool served = pool().run(job);
    if (job.error) std::rethrow_exception(job.error);
    if (served) return;
  }
  for (std::ptrdiff_t place = 0; place < count; ++place) task(place);
}

int thread_count() { return pool().size; }

void use_threads(int count) {
  require(count >= 1 && count <= kMostThreads, "bad number of threads");
  pool().size = count;
}

}  // namespace s2learn
