# frozen_string_literal: true

module Bench
  # Interleaved rounds, and the figure that is taken from them.
  class Race
    # Yields a race of forms that have passed the check.
    def self.open(forms, samples)
      workers = []
      forms.each do |form|
        workers << Worker.new("#{samples.workload.name}, #{form}") { Runner.new(form, samples) }
        workers.last.tell(:check)
      end
      workers.each(&:answer)
      yield new(forms.zip(workers).to_h) if block_given?
    ensure
      workers.each(&:stop)
    end

    def initialize(workers)
      @workers = workers
    end

    # Gives each form's nanoseconds for a record. One process runs at a time, for `turn` seconds.
    def run(turn:, rounds:, seconds: 0)
      times = @workers.transform_values { [] }
      @workers.each_value { |worker| worker.ask(:settle) }
      deadline = Bench.now + seconds
      round(times, turn) while times.values.first.size < rounds || Bench.now < deadline
      times.transform_values { |all| lower_decile(all) }
    end

    private

    # A different form goes first each time.
    def round(times, turn)
      times.to_a.rotate(times.values.first.size).each { |form, all| all << @workers[form].ask(:turn, turn) }
    end

    # Noise only ever adds time.
    def lower_decile(times) = times.sort[times.size / 10]
  end
end
