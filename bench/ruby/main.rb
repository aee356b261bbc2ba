# frozen_string_literal: true

require_relative "lib/bench"

begin
  Bench::Suite.new(Bench::Options.new(ARGV)).run
rescue Bench::Error, OptionParser::ParseError, SystemCallError => e
  abort "error: #{e.message}" unless e.is_a?(Errno::EPIPE)
end
