// simdjson's DOM parser.

#include <simdjson.h>

#include <vector>

#include "job.h"

namespace {

class Parse : public Job {
  bool Prepare(std::string_view record) override {
    records_.emplace_back(record);
    return true;
  }

  bool Run(size_t index) override { return parser_.parse(records_[index]).get(root_) == simdjson::SUCCESS; }

  std::string Outcome() override { return simdjson::minify(root_); }

  std::vector<simdjson::padded_string> records_;
  simdjson::dom::parser parser_;
  simdjson::dom::element root_;
};

}  // namespace

Job* FindJsonJob(std::string_view set, std::string_view operation) {
  bool is_json = set.starts_with("twitter") || set == "citm_catalog" || set == "canada" || set == "instruments";
  return is_json && operation == "json decode" ? new Parse : nullptr;
}
