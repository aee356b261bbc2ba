# frozen_string_literal: true

module Bench
  # Runs each workload's contest and prints the report.
  class Suite
    def initialize(options)
      @options = options
    end

    def run
      contests = Workload.list(@options.workloads).map { |workload| Contest.new(workload, @options) }
      contests.reject! { |contest| contest.forms.empty? }
      raise Error, "no operation, workload and library match every --only" if contests.empty?

      @options.check ? check(contests) : time(contests)
    end

    private

    def check(contests)
      contests.each(&:check)
      count = contests.sum { |contest| contest.forms.size }
      warn "#{count} contenders give the expected value on every record"
    end

    def time(contests)
      report = Report.new(contests.flat_map(&:rows))
      print @options.json ? report.json_lines : report.tables
    end
  end
end
