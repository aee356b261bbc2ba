# frozen_string_literal: true

module Bench
  # Equality of records, in which doubles may differ by a relative `tolerance`.
  module Same
    def self.value?(actual, expected, tolerance)
      return true if actual == expected

      case [actual, expected]
      in [Float, Float] then (actual - expected).abs <= tolerance * expected.abs
      in [Hash, Hash] then list?(actual.sort, expected.sort, tolerance)
      in [Array, Array] then list?(actual, expected, tolerance)
      else false
      end
    end

    def self.list?(actual, expected, tolerance)
      actual.size == expected.size && actual.zip(expected).all? { |pair| value?(*pair, tolerance) }
    end
  end
end
