# frozen_string_literal: true

module Bench
  module Libraries
    # Options are set as Oj's defaults, which spares it from reading them on each call.
    module Oj
      NAME = "oj"
      FEATURE = "oj"

      # Its fastest forms write 15 digits of a double, and can misread the last bit. The check allows that.
      TOLERANCE = 1e-14

      # The object mode would write a symbol key with a colon, and the wab mode takes no other keys.
      DUMP_MODES = { string_keys: %i[strict compat object], symbol_keys: %i[strict compat wab] }.freeze

      def self.encoders
        DUMP_MODES.flat_map do |input, modes|
          modes.map { |mode| Form.encoder(NAME, :json, input, "subject.dump(input)", mode) { with(mode:) } }
        end
      end

      def self.decoders
        [false, true].flat_map do |symbol_keys|
          [loader(symbol_keys), parser(symbol_keys, 0), parser(symbol_keys, 6)]
        end
      end

      def self.loader(symbol_keys)
        options = { mode: :strict, bigdecimal_load: :fast, symbol_keys: }
        Form.decoder(NAME, :json, "subject.load(input)", options) { with(**options) }
      end

      # Strings shorter than `cache_strings` come from a cache.
      def self.parser(symbol_keys, cache_strings)
        options = { cache_keys: true, decimal: :float, symbol_keys:, cache_strings: }
        Form.decoder(NAME, :json, "subject.parse(input)", options) do
          ::Oj::Parser.new(:usual).tap do |parser|
            options.each { |name, value| parser.public_send("#{name}=", value) }
          end
        end
      end

      def self.with(**options)
        ::Oj.default_options = options
        ::Oj
      end

      private_class_method :loader, :parser, :with
    end
  end
end
