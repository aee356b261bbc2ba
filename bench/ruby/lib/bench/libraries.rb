# frozen_string_literal: true

%w[google_protobuf json oj triwire yajl].each { |name| require_relative "libraries/#{name}" }

module Bench
  # Each library has a `NAME`, a `FEATURE` to require, and `encoders` and `decoders`, which list its forms.
  module Libraries
    PEERS = [Oj, Yajl, Json, GoogleProtobuf].freeze

    # Loads the libraries. Not every Ruby has all the peers.
    def self.available
      @available ||= [Triwire, *PEERS].select do |library|
        require library::FEATURE
        true
      rescue LoadError => e
        raise Error, e.message unless PEERS.include?(library)

        warn "#{library::NAME} is left out: #{e.message}"
        false
      end
    end

    def self.forms = available.flat_map { |library| library.encoders + library.decoders }
  end
end
