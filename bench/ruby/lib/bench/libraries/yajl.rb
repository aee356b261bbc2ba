# frozen_string_literal: true

module Bench
  module Libraries
    # The yajl-ruby gem.
    module Yajl
      NAME = "yajl"
      FEATURE = "yajl"

      # A parser takes more than one document only if it hands them to a callback.
      Stream = Struct.new(:parser, :last)

      def self.encoders
        %i[string_keys symbol_keys].map do |input|
          Form.encoder(NAME, :json, input, "subject.encode(input)") { ::Yajl::Encoder.new }
        end
      end

      def self.decoders
        [false, true].flat_map do |symbolize_keys|
          options = { symbolize_keys:, check_utf8: false }
          [Form.decoder(NAME, :json, "::Yajl::Parser.new(subject).parse(input)", options) { options },
           Form.decoder(NAME, :json, "(subject.parser << input; subject.last)", options) { stream(options) }]
        end
      end

      def self.stream(options)
        stream = Stream.new(::Yajl::Parser.new(options))
        stream.parser.on_parse_complete = stream.method(:last=)
        stream
      end

      private_class_method :stream
    end
  end
end
