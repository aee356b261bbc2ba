# frozen_string_literal: true

module Bench
  module Libraries
    # triwire with its default settings, but for the JSON style.
    module Triwire
      NAME = "triwire"
      FEATURE = "triwire"
      STRING_KEYS = "triwire (string keys)"

      def self.encoders
        code = "subject.encode(input)"
        FORMATS.map { |format| Form.encoder(NAME, format, :symbols, code) { type(_1, format) } } <<
          Form.encoder(STRING_KEYS, :protobuf, :string_keys, code) { type(_1, :protobuf, keys: :string) }
      end

      def self.decoders
        code = "subject.decode(input)"
        FORMATS.map { |format| Form.decoder(NAME, format, code) { type(_1, format) } } <<
          Form.decoder(STRING_KEYS, :protobuf, code) { type(_1, :protobuf, keys: :string) }
      end

      def self.type(workload, format, **options)
        options[:json_style] = :plain if format == :json
        ::Triwire::Schema.load(workload.schema(format)).type("Root", format:, **options)
      end
    end
  end
end
