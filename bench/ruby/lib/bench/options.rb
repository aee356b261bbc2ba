# frozen_string_literal: true

module Bench
  # The command line, which is that of the Rust suites.
  class Options
    attr_reader :workloads, :json, :check, :rounds, :seconds

    def initialize(arguments)
      @json = @check = false
      @only = []
      @rounds = 7
      @seconds = 1.2
      extra = parser.parse(arguments)
      raise Error, "unexpected argument '#{extra.first}'" unless extra.empty?

      validate
    end

    # Whether every `--only` matches one of the names.
    def selects?(*names) = @only.all? { |text| names.any? { |name| "#{name}$".include?(text) } }

    private

    def parser
      OptionParser.new("Usage: bench/run ruby [options]") do |parser|
        parser.on("--workloads DIR") { |folder| @workloads = folder }
        parser.on("--json") { @json = true }
        parser.on("--check") { @check = true }
        parser.on("--only TEXT") { |text| @only << text }
        parser.on("--rounds N", Integer) { |rounds| @rounds = rounds }
        parser.on("--seconds S", Float) { |seconds| @seconds = seconds }
      end
    end

    def validate
      raise Error, "--workloads DIR is missing" unless workloads
      raise Error, "--json and --check exclude each other" if json && check
      raise Error, "--rounds must be a whole number from 1" if rounds < 1
      raise Error, "--seconds must be a number from 0" unless seconds.finite? && seconds >= 0
    end
  end
end
