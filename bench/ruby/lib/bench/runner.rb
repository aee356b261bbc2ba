# frozen_string_literal: true

module Bench
  # Checks and times one form. It lives in a `Worker`.
  class Runner
    # The clock is read after each of so many parts of the records.
    PARTS = 128

    def initialize(form, samples)
      @form = form
      @samples = samples
      @subject = form.setup.call(samples.workload)
      @inputs = samples.inputs(form.input)
      @position = 0
      define_loop(form.code)
    end

    # Goes through the loop that is timed, and so warms it up.
    def check
      @inputs.each_index do |index|
        @samples.check(index, run(@subject, @inputs, index, index + 1), @form)
      rescue StandardError => e
        raise Error, "record #{index + 1}: #{e.message}"
      end
      nil
    end

    # Makes the inputs old, as minor collections then pass over them, and times one that finds no garbage.
    def settle
      GC.start
      @idle = Array.new(6) { elapsed { collect } }.min
    end

    # Carries on through the records for `seconds`, and gives the nanoseconds for each. The turn ends
    # by collecting its garbage, or a low quantile would pick the turns that left that to the next.
    def turn(seconds)
      count = 0
      deadline = Bench.now + seconds
      spent = elapsed do
        count += run_part while count.zero? || Bench.now < deadline
        collect
      end
      (spent - @idle) * 1e9 / count
    end

    private

    def define_loop(code)
      instance_eval(<<~RUBY, __FILE__, __LINE__ + 1)
        def run(subject, inputs, index, stop)
          while index < stop
            input = inputs[index]
            result = #{code} # result = subject.encode(input)
            index += 1
          end
          result
        end
      RUBY
    end

    def run_part
      start = @position
      stop = [start + (@inputs.size / PARTS) + 1, @inputs.size].min
      run(@subject, @inputs, start, stop)
      @position = stop % @inputs.size
      stop - start
    end

    def collect = GC.start(full_mark: false, immediate_sweep: true)

    def elapsed
      start = Bench.now
      yield
      Bench.now - start
    end
  end
end
