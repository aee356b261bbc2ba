# frozen_string_literal: true

module Bench
  module Libraries
    # The official library. The subject is the class of the root message.
    module GoogleProtobuf
      NAME = "google-protobuf"
      FEATURE = "google/protobuf"
      PREBUILT = "google-protobuf (prebuilt message)"
      NO_HASH = "google-protobuf (no to_h)"

      def self.encoders
        from_hash = %i[symbols string_keys].map do |input|
          Form.encoder(NAME, :protobuf, input, "subject.encode(subject.new(input))") { root(_1) }
        end
        from_hash << Form.encoder(PREBUILT, :protobuf, :messages, "subject.encode(input)") { root(_1) }
      end

      def self.decoders
        [Form.decoder(NAME, :protobuf, "subject.decode(input).to_h") { root(_1) },
         Form.decoder(NO_HASH, :protobuf, "subject.decode(input)") { root(_1) }]
      end

      # Builds the class from a descriptor, as generated code does.
      def self.root(workload)
        @roots ||= {}
        @roots[workload] ||= begin
          pool = Google::Protobuf::DescriptorPool.new
          pool.add_serialized_file(descriptor(workload.schema(:protobuf)))
          pool.lookup("#{workload.model.package}.Root").msgclass
        end
      end

      def self.descriptor(path)
        require "google/protobuf/descriptor_pb"
        protoc = ENV.fetch("PROTOC", "protoc")
        folder, file = File.split(path)
        set = IO.popen([protoc, "-o/dev/stdout", "-I#{folder}", file], "rb", &:read)
        raise Error, "#{protoc} failed on #{path}" unless Process.last_status.success?

        Google::Protobuf::FileDescriptorSet.decode(set).file.first.to_proto
      end

      private_class_method :descriptor
    end
  end
end
