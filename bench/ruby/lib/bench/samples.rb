# frozen_string_literal: true

module Bench
  # A workload's records in each shape that a contender can start from, and the judge of the results.
  class Samples
    attr_reader :workload

    # Other processes do the work, so that the contenders do not inherit a heap that has grown.
    def self.load(workload, formats)
      json = Worker.once { workload.plain_lines }
      text = new(workload, { json: })
      binary = (formats.uniq - [:json]).to_h { |format| [format, Worker.once { text.encode(format) }] }
      new(workload, { json:, **binary })
    end

    def initialize(workload, encoded)
      @workload = workload
      @encoded = encoded
    end

    # The first of so many parts of the records.
    def part(parts)
      Samples.new(workload, @encoded.transform_values { |all| all.first(all.size.fdiv(parts).ceil) })
    end

    def inputs(shape)
      case shape
      when :string_keys then parse
      when :symbol_keys then parse(symbolize_names: true)
      when :symbols then workload.model.symbolize_enums(inputs(:symbol_keys))
      when :messages then inputs(:symbols).map { |record| codec(:protobuf).new(record) }
      else @encoded.fetch(shape)
      end
    end

    def encode(format)
      codec = codec(format)
      inputs(:symbols).map { |record| codec.encode(codec.is_a?(Class) ? codec.new(record) : record) }
    end

    # Raises unless `result`, a Hash, a message or a String in the form's format, equals record `index`.
    def check(index, result, form)
      actual = result.is_a?(String) ? decode(result, form.format) : result.to_h
      expected = JSON.parse(texts[index], symbolize_names: actual.keys.first.is_a?(Symbol))
      compare([actual, expected], form.tolerance) unless actual == expected
    end

    private

    def texts = @encoded.fetch(:json)

    def parse(**options) = texts.map { |text| JSON.parse(text, options) }

    def decode(string, format) = format == :json ? JSON.parse(string) : codec(format).decode(string).to_h

    def compare(records, tolerance)
      actual, expected = records.map { |record| workload.model.normal(record) }
      raise Error, "got #{actual}, not #{expected}" unless Same.value?(actual, expected, tolerance)
    end

    # Writes the inputs and reads the results. It is triwire only where no other library is to be had.
    def codec(format)
      @codecs ||= {}
      @codecs[format] ||=
        if format == :protobuf && Libraries.available.include?(Libraries::GoogleProtobuf)
          Libraries::GoogleProtobuf.root(workload)
        else
          Libraries::Triwire.type(workload, format)
        end
    end
  end
end
