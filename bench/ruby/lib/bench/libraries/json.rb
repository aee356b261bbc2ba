# frozen_string_literal: true

module Bench
  module Libraries
    # The json gem that comes with Ruby. `JSON::Coder` is only in its newer versions.
    module Json
      NAME = "json"
      FEATURE = "json"

      def self.encoders
        %i[string_keys symbol_keys].flat_map do |input|
          forms = [Form.encoder(NAME, :json, input, "subject.generate(input)", "JSON") { JSON },
                   Form.encoder(NAME, :json, input, "subject.generate(input)", "State") { JSON::State.new }]
          forms << Form.encoder(NAME, :json, input, "subject.dump(input)") { JSON::Coder.new } if coder?
          forms
        end
      end

      def self.decoders
        forms = [Form.decoder(NAME, :json, "subject.parse(input)") { JSON },
                 Form.decoder(NAME, :json, "JSON.parse(input, subject)") { { symbolize_names: true } }]
        return forms unless coder?

        forms + [{}, { symbolize_names: true }].map do |options|
          Form.decoder(NAME, :json, "subject.load(input)", options) { JSON::Coder.new(**options) }
        end
      end

      def self.coder? = JSON.const_defined?(:Coder, false)

      private_class_method :coder?
    end
  end
end
