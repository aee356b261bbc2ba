# frozen_string_literal: true

module Bench
  # Checks and times the contenders on one workload.
  class Contest
    TURN_SECONDS = 0.025

    # The heats choose each library's form, on the first of this many parts of the records.
    HEAT_PARTS = 16
    HEAT_ROUNDS = 5
    HEAT_TURN_SECONDS = 0.005

    # A runner-up within this factor goes on too, as a heat is too short to tell them apart.
    CLOSE = 1.1

    attr_reader :forms

    def initialize(workload, options)
      @workload = workload
      @options = options
      @forms = Libraries.forms.select { |form| operations(form).any? }
    end

    def check = forms.each { |form| Race.open([form], samples) }

    def rows
      warn "#{@workload.name}, on Ruby #{RUBY_VERSION}"
      forms.group_by(&:direction).each_value.flat_map do |candidates|
        fastest(final(heats(candidates))).flat_map do |form, ns|
          operations(form).map { |operation| Report::Row.new(operation, @workload.name, form.library, ns) }
        end
      end
    end

    private

    def samples
      @samples ||= Samples.load(@workload, forms.select { |form| form.direction == :decode }.map(&:format))
    end

    def operations(form)
      form.operations.select { |operation| @options.selects?(operation, @workload.name, form.library) }
    end

    def heats(candidates)
      candidates.group_by(&:entry).values.flat_map { |rivals| rivals.one? ? rivals : heat(rivals) }
    end

    def heat(rivals)
      times = Race.open(rivals, samples.part(HEAT_PARTS)) do |race|
        race.run(turn: HEAT_TURN_SECONDS, rounds: HEAT_ROUNDS)
      end
      first, second = rivals.min_by(2, &times)
      times[second] < times[first] * CLOSE ? [first, second] : [first]
    end

    # All formats race together, so a JSON library is timed once for both of its operations.
    def final(finalists)
      seconds = @options.seconds * finalists.flat_map { |form| operations(form) }.uniq.size
      Race.open(finalists, samples) { |race| race.run(turn: TURN_SECONDS, rounds: @options.rounds, seconds:) }
    end

    def fastest(times) = times.group_by { |form, _| form.entry }.values.map { |same| same.min_by(&:last) }
  end
end
