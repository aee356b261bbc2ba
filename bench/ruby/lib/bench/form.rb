# frozen_string_literal: true

module Bench
  # One way in which a library encodes or decodes.
  #
  # `input` is a shape that `Samples#inputs` knows. `setup` makes the `subject` from a workload, untimed.
  # `code` is the timed expression of `subject` and `input`: source text, so that no block is called.
  Form = Struct.new(:library, :direction, :format, :input, :code, :remark, :setup) do
    def self.encoder(library, format, input, code, remark = nil, &setup)
      new(library, :encode, format, input, code, remark, setup)
    end

    def self.decoder(library, format, code, remark = nil, &setup)
      new(library, :decode, format, format, code, remark, setup)
    end

    # The JSON libraries are also the peers of triwire's Protobuf.
    def operations
      formats = format == :json && library != "triwire" ? %i[protobuf json] : [format]
      formats.map { |name| "#{name} #{direction}" }
    end

    # Equal for the forms of which only the fastest is reported.
    def entry = [library, format]

    # The relative error that the check allows in a double.
    def tolerance = library == Libraries::Oj::NAME ? Libraries::Oj::TOLERANCE : 0

    def to_s = [library, "#{format} #{direction}", code, input, remark].compact.join(", ")
  end
end
