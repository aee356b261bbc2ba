// One C++ library's way to do one operation on one data set.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

class Job {
 public:
  virtual ~Job() = default;
  // Not timed: keeps a copy of the next record, or the library's own value of it.
  virtual bool Prepare(std::string_view record) = 0;
  // The timed work on the record that was prepared as that one in order.
  virtual bool Run(size_t index) = 0;
  // Not timed: the last result, as the record in its format or as its checksum in decimal.
  virtual std::string Outcome() = 0;
};

// Each gives a new job, or null if the library has none for the pair.
Job* FindProtobufJob(std::string_view set, std::string_view operation);
Job* FindFlatBuffersJob(std::string_view set, std::string_view operation);
Job* FindJsonJob(std::string_view set, std::string_view operation);
