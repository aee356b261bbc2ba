// The functions that src/reference.rs calls.

#include "job.h"

struct Handle {
  Job* job;
  ptrdiff_t prepared = 0;
  std::string outcome = {};
};

#pragma GCC visibility push(default)
extern "C" {

Handle* job_find(const char* set, const char* operation) {
  for (auto find : {FindProtobufJob, FindFlatBuffersJob, FindJsonJob}) {
    if (Job* job = find(set, operation)) return new Handle{job};
  }
  return nullptr;
}

// Gives the record's index, or -1.
ptrdiff_t job_prepare(Handle* handle, const char* record, size_t size) {
  return handle->job->Prepare({record, size}) ? handle->prepared++ : -1;
}

bool job_run(Handle* handle, size_t index) { return handle->job->Run(index); }

const char* job_outcome(Handle* handle, size_t* size) {
  handle->outcome = handle->job->Outcome();
  *size = handle->outcome.size();
  return handle->outcome.data();
}
}
#pragma GCC visibility pop
