# frozen_string_literal: true

require "json"
require "optparse"

# The Ruby suite. README.md in the bench folder describes the method.
module Bench
  class Error < StandardError; end

  FORMATS = %i[protobuf flatbuffers json].freeze
  DIRECTIONS = %i[encode decode].freeze

  # In seconds.
  def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
end

%w[contest form libraries model options race report runner same samples suite worker workload].each do |name|
  require_relative "bench/#{name}"
end
